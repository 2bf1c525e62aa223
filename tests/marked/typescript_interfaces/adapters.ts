import type { Bank, Notes } from "./ports.js";

export class HttpBank implements Bank {
  async balance() {
    try {
      const response = await fetch(`${process.env.BANK}/balance`);
      return await response.json();
    } catch {
      return null; // ! swallowed-exception
    }
  }
}

// Nothing shows which of these two the tool gets.
export class NoNotes implements Notes {
  async first() {
    return "Error: notes are switched off";
  }
}

export class OneNote implements Notes {
  async first() {
    return "Pay the rent";
  }
}
