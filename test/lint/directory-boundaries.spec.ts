import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Linter } from 'eslint';
import { directoryBoundaries, luaParser } from '../../scripts/lint/directory-boundaries.js';
import { createTempDirectory } from '../support/temp-resources.js';

const CONFIG = [
  {
    files: ['**/*.{ts,lua}'],
    plugins: { anteroom: { rules: { 'directory-boundaries': directoryBoundaries } } },
    rules: { 'anteroom/directory-boundaries': 'error' },
  },
  { files: ['**/*.lua'], languageOptions: { parser: luaParser } },
] as Linter.Config[];

function lintProject(sources: Record<string, string>) {
  const cwd = createTempDirectory();
  const files = Object.entries(sources).map(([name, text]) => ({ path: join(cwd, name), text }));
  for (const { path, text } of files) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  const linter = new Linter({ cwd });
  const problems = files.flatMap(({ path, text }) => linter.verify(text, CONFIG, path));
  rmSync(cwd, { recursive: true });
  return problems.map(({ message }) => message);
}

test('a cycle between directories is reported, though no two files import each other', () => {
  const messages = lintProject({
    'src/modules/a/first.ts': `import '../b/nested/leaf.js';`,
    'src/modules/b/second.ts': `import '../c/leaf.js';`,
    'src/modules/c/lua/third.lua': '--- include ../../a/leaf.lua',
  });
  expect(messages).toHaveLength(3);
  expect(messages[2]).toBe(
    'Directories import each other: src/modules/c -> src/modules/a -> src/modules/b -> src/modules/c.',
  );
});

test.each(['common', 'infrastructure'])('%s must not import modules', (layer) => {
  const messages = lintProject({ [`src/${layer}/x/y.ts`]: `import '../../modules/a/leaf.js';` });
  expect(messages).toEqual([`src/${layer} must not import src/modules.`]);
});

test('a directory and its own subdirectory may import each other', () => {
  const messages = lintProject({
    'src/modules/a/a.controller.ts': `import './dto/a.dto.js'; import '../../common/ids.js';`,
    'src/modules/a/dto/a.dto.ts': `import '../a.entity.js';`,
  });
  expect(messages).toEqual([]);
});
