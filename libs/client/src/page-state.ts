// Carries a ticket or session across a reload. It is stored only between `pagehide` and the next
// page's `waitForSeat`, so a duplicated tab, which copies `sessionStorage`, does not share it.

/** `sessionStorage` throws where storage is blocked. A reload then joins again. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return globalThis.location && use(sessionStorage);
  } catch {
    return undefined;
  }
}

export function saveState(name: string, state: object): void {
  withStorage((storage) => storage.setItem(name, JSON.stringify(state)));
}

/** Removes and returns one state whose name starts with `prefix`. */
export function takeState<State>(prefix: string): State | undefined {
  return withStorage((storage) => {
    const name = Object.keys(storage).find((each) => each.startsWith(prefix));
    if (!name) return undefined;
    const json = storage.getItem(name) as string;
    storage.removeItem(name);
    return JSON.parse(json) as State;
  });
}
