import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';

const INCLUDE = /^--- include (\S+)$/gm;
/** Scripts must run at `maxmemory`, because draining the queues is what frees memory. */
const ALLOW_OOM_SHEBANG = '#!lua flags=allow-oom';
const PRELUDE = new URL('lua/prelude.lua', import.meta.url);

/** A Lua script that takes `Input` and returns `Output`, both as JSON. */
export interface Script<Input, Output> {
  name: string;
  source: string;
  /** Never set at run time; it only carries the type parameters. */
  signature?: (input: Input) => Output;
}

/** Reads a script, replacing each `--- include path` line with that file, once per file. */
export function loadScript<Input, Output>(file: URL): Script<Input, Output> {
  const includedUrls = new Set<string>();
  function expandIncludes(fileUrl: URL): string {
    if (includedUrls.has(fileUrl.href)) return '';
    includedUrls.add(fileUrl.href);
    const text = readFileSync(fileUrl, 'utf8').replaceAll('\r\n', '\n');
    return text.replace(INCLUDE, (_line, path: string) => expandIncludes(new URL(path, fileUrl)));
  }
  const parts = [
    ALLOW_OOM_SHEBANG,
    expandIncludes(PRELUDE),
    'local function main()',
    expandIncludes(file),
    'end',
    'return runAtomically(main)',
  ];
  return createScript(parts.join('\n'));
}

/** Returns a function that loads the script `lua/commands/<name>.lua` beside `moduleUrl`. */
export function createCommandLoader(
  moduleUrl: string,
): <Input, Output>(name: string) => Script<Input, Output> {
  return (name) => loadScript(new URL(`lua/commands/${name}.lua`, moduleUrl));
}

/** A variant of `script` for joins: a Redis at `maxmemory` rejects it before it runs. */
export function withOomRejection<Input, Output>(
  script: Script<Input, Output>,
): Script<Input, Output> {
  return createScript(script.source.replace(ALLOW_OOM_SHEBANG, '#!lua'));
}

function createScript<Input, Output>(source: string): Script<Input, Output> {
  return { name: `script_${createHash('sha1').update(source).digest('hex')}`, source };
}

/** Lua has one empty table for both `[]` and `{}`, and Redis encodes it as `{}`. */
export type LuaList<T> = T[] | Record<string, never>;

export function toArray<T>(list: LuaList<T>): T[] {
  return Array.isArray(list) ? list : [];
}
