"""Recipes: search, scale, convert, and plan the shopping."""

import functools
import logging
import time
from collections import Counter
from fractions import Fraction

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel, Field

logger = logging.getLogger("kitchen")
mcp = MCPServer("kitchen", instructions="All amounts are in grams unless a tool says otherwise.")

RECIPES = {
    "pancakes": {
        "serves": 4,
        "minutes": 25,
        "tags": ["sweet", "vegetarian"],
        "grams": {"flour": 200, "milk": 400, "egg": 120, "butter": 20},
        "steps": ["Whisk the flour, milk and eggs.", "Rest the batter for ten minutes.", "Fry thinly in butter."],
    },
    "risotto": {
        "serves": 2,
        "minutes": 40,
        "tags": ["vegetarian"],
        "grams": {"rice": 160, "onion": 80, "butter": 30, "parmesan": 40},
        "steps": ["Soften the onion in butter.", "Toast the rice.", "Add stock ladle by ladle.", "Stir in the cheese."],
    },
    "dal": {
        "serves": 3,
        "minutes": 35,
        "tags": ["vegan", "vegetarian"],
        "grams": {"lentils": 240, "onion": 120, "ghee substitute": 15},
        "steps": ["Simmer the lentils until they fall apart.", "Fry the onion with the spices, and pour it over."],
    },
}
KCAL_PER_100_GRAMS = {
    "flour": 360,
    "milk": 65,
    "egg": 145,
    "butter": 720,
    "rice": 350,
    "onion": 40,
    "parmesan": 400,
    "lentils": 350,
}
GRAMS_PER_UNIT = {"g": 1, "kg": 1000, "oz": 28.35, "lb": 453.6}


class Nutrition(BaseModel):
    recipe: str
    kcal_per_serving: int = Field(description="Rounded to a whole number")
    heaviest_ingredient: str


def timed(tool):
    """Logs how long each call of a tool takes."""

    @functools.wraps(tool)
    def wrapper(*args, **kwargs):
        start = time.perf_counter()
        try:
            return tool(*args, **kwargs)
        finally:
            logger.debug("%s took %.1f ms", tool.__name__, (time.perf_counter() - start) * 1000)

    return wrapper


def recipe_of(name: str) -> dict:
    recipe = RECIPES.get(name.strip().lower())
    if recipe is None:
        raise ToolError(f"There is no recipe for {name}")
    return recipe


def kcal(ingredient: str, grams: float) -> float:
    try:
        return KCAL_PER_100_GRAMS[ingredient] * grams / 100
    except KeyError as e:
        raise ToolError(f"No nutrition data for {ingredient}") from e


@mcp.tool()
@timed
def search_recipes(tag: str = "", max_minutes: int = 120) -> str:
    """Find recipes by tag and by the time that they take.

    Args:
        tag: Such as sweet, vegetarian or vegan. Empty for any.
        max_minutes: The longest time from start to table.
    """
    found = [
        f"{name} ({recipe['minutes']} min, serves {recipe['serves']})"
        for name, recipe in RECIPES.items()
        if (not tag or tag in recipe["tags"]) and recipe["minutes"] <= max_minutes
    ]
    return "\n".join(found) or "No recipe matches"


@mcp.tool()
@timed
def get_steps(name: str) -> str:
    """The steps of a recipe, numbered.

    Args:
        name: A name that search_recipes gave.
    """
    return "\n".join(f"{number}. {step}" for number, step in enumerate(recipe_of(name)["steps"], 1))


@mcp.tool()
def scale_recipe(name: str, servings: int) -> dict[str, int]:
    """The grams of each ingredient for a number of servings.

    Args:
        name: A name that search_recipes gave.
        servings: At least 1.
    """
    if servings < 1:
        raise ToolError(f"Cannot cook for {servings} people")
    recipe = recipe_of(name)
    return {ingredient: round(grams * servings / recipe["serves"]) for ingredient, grams in recipe["grams"].items()}


@mcp.tool()
def nutrition(name: str) -> Nutrition:
    """The energy in one serving of a recipe.

    Args:
        name: A name that search_recipes gave.
    """
    recipe = recipe_of(name)
    total = sum(kcal(ingredient, grams) for ingredient, grams in recipe["grams"].items())
    heaviest = max(recipe["grams"], key=recipe["grams"].get)
    return Nutrition(recipe=name, kcal_per_serving=round(total / recipe["serves"]), heaviest_ingredient=heaviest)


@mcp.tool()
def convert_weight(amount: str, unit: str, to_unit: str) -> str:
    """Convert a weight from a cookery book.

    Args:
        amount: A number or a fraction, such as 1.5 or 3/4.
        unit: g, kg, oz or lb.
        to_unit: g, kg, oz or lb.
    """
    for given in (unit, to_unit):
        if given not in GRAMS_PER_UNIT:
            raise ToolError(f"Unknown unit {given}; use one of {', '.join(GRAMS_PER_UNIT)}")
    try:
        number = float(Fraction(amount))
    except (ValueError, ZeroDivisionError) as e:
        raise ToolError(f"{amount} is not a number or a fraction") from e
    return f"{number * GRAMS_PER_UNIT[unit] / GRAMS_PER_UNIT[to_unit]:.1f} {to_unit}"


@mcp.tool()
def shopping_list(names: list[str]) -> str:
    """All that is needed to cook each of some recipes once.

    Args:
        names: Names that search_recipes gave.
    """
    needed = Counter()
    for name in names:
        needed.update(recipe_of(name)["grams"])
    return "\n".join(f"{grams} g {ingredient}" for ingredient, grams in sorted(needed.items())) or "Nothing is needed"


@mcp.resource("kitchen://recipes/{name}", mime_type="text/markdown")
def recipe_card(name: str) -> str:
    """A recipe as a card to print."""
    recipe = RECIPES[name]
    ingredients = [f"- {grams} g {ingredient}" for ingredient, grams in recipe["grams"].items()]
    heading = [f"# {name.title()}", f"Serves {recipe['serves']}, takes {recipe['minutes']} minutes."]
    return "\n".join([*heading, "", *ingredients, "", *recipe["steps"]])


@mcp.prompt()
def plan_week(people: int, diet: str = "") -> str:
    """Plan a week of dinners."""
    return (
        f"Plan five dinners for {people} people. Use only recipes that search_recipes finds for the tag "
        f"'{diet}', never the same one on two days in a row, and keep Monday and Tuesday under half an hour. "
        "End with one shopping list for the whole week."
    )


if __name__ == "__main__":
    mcp.run()
