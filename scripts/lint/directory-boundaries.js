import { relative } from 'node:path';
import {
  buildDirectoryGraph,
  findImportChain,
  findSiblingEdge,
  listImports,
} from './import-graph.js';

const SHARED_LAYERS = ['src/common', 'src/infrastructure'];

/** @type {Map<string, import('./import-graph.js').DirectoryGraph>} By project root. */
const graphs = new Map();

/**
 * Reports an import that closes a cycle between directories, or that makes a shared layer depend
 * on `src/modules`.
 * @type {import('eslint').Rule.RuleModule}
 */
export const directoryBoundaries = {
  meta: {
    type: 'problem',
    messages: {
      cycle: 'Directories import each other: {{chain}}.',
      layer: '{{directory}} must not import src/modules.',
    },
  },
  create: (context) => ({
    Program() {
      const { cwd: root, filename, sourceCode } = context;
      const graph = graphs.getOrInsertComputed(root, buildDirectoryGraph);
      for (const { path, offset } of listImports(filename, sourceCode.text)) {
        const edge = findSiblingEdge(filename, path);
        if (!edge) continue;
        const [directory = '', imported] = edge.map((side) => relative(root, side));
        const loc = sourceCode.getLocFromIndex(offset);
        if (SHARED_LAYERS.includes(directory) && imported === 'src/modules') {
          context.report({ loc, messageId: 'layer', data: { directory } });
          continue;
        }
        const chain = findImportChain(graph, { from: edge[1], to: edge[0], root });
        if (!chain) continue;
        const data = { chain: [directory, ...chain].join(' -> ') };
        context.report({ loc, messageId: 'cycle', data });
      }
    },
  }),
};

/** Gives ESLint an empty syntax tree for a Lua file: `directoryBoundaries` reads only its text. */
export const luaParser = {
  /** @param {string} source */
  parse: (source) => ({
    type: 'Program',
    body: [],
    tokens: [],
    comments: [],
    range: [0, source.length],
    loc: { start: { line: 1, column: 0 }, end: { line: 1, column: 0 } },
  }),
};
