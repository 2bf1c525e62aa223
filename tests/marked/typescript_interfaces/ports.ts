export interface Bank {
  balance(): Promise<number | null>;
}

export interface Notes {
  first(): Promise<string>;
}
