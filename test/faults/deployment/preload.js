// Loaded into a server under test with `--import`, to skew its clock (SKEW_MS) or mutate its Lua
// (LUA_MUTATIONS).
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const skewMs = Number(process.env.SKEW_MS ?? 0);
if (skewMs) {
  const realNow = Date.now;
  Date.now = () => realNow() + skewMs;
  globalThis.Date = new Proxy(Date, {
    construct: (RealDate, args, newTarget) =>
      Reflect.construct(RealDate, args[0] === undefined ? [Date.now()] : args, newTarget),
  });
}

if (process.env.LUA_MUTATIONS) {
  const mutations = Object.entries(JSON.parse(process.env.LUA_MUTATIONS));
  const applyMutations = (source) =>
    mutations.reduce(
      (text, [original, replacement]) => text.replace(original, replacement),
      source,
    );
  const readFileSync = fs.readFileSync;
  fs.readFileSync = (file, options) =>
    String(file).endsWith('.lua')
      ? applyMutations(readFileSync(file, 'utf8'))
      : readFileSync(file, options);
  syncBuiltinESMExports();
}
