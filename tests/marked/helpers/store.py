import glob
import os
import shutil


def load(name):
    if not os.path.exists(name):
        return f"Note {name} does not exist"  # ! error-as-success
    with open(name) as note:
        return note.read()


def matches(word):
    try:
        return glob.glob(f"*{word}*")
    except Exception:
        return []  # ! swallowed-exception


def copy(source, target):
    if os.path.exists(target):
        return False, f"Error: {target} exists"
    shutil.copy(source, target)
    return True, f"Copied to {target}"
