/** The scenarios that the environment variable `variable` lists, separated by commas, or else all. */
export function selectScenarios<Scenario>(
  scenarios: Record<string, Scenario>,
  variable: string,
): [name: string, scenario: Scenario][] {
  const allNames = Object.keys(scenarios);
  return (process.env[variable]?.split(',') ?? allNames).map((name) => {
    const scenario = scenarios[name];
    if (scenario) return [name, scenario];
    throw new Error(`${variable} has "${name}". Expected: ${allNames.join(', ')}.`);
  });
}
