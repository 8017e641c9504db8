/** Parses a command-line option that must be an integer from `min` to `max`. */
export function parseIntegerOption(name: string, text: string, min: number, max: number): number {
  const value = Number(text);
  if (text.trim() !== '' && Number.isInteger(value) && value >= min && value <= max) return value;
  throw new Error(`--${name} must be an integer from ${min} to ${max}, not "${text}"`);
}

/**
 * Returns the result of `parse`. If it throws, prints the error and `usage`, and exits with code 2.
 */
export function parseOptionsOrExit<Options>(usage: string, parse: () => Options): Options {
  try {
    return parse();
  } catch (error) {
    console.error(`${(error as Error).message}\nUsage: ${usage}`);
    process.exit(2);
  }
}
