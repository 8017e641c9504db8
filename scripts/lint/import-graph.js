import { globSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import ts from 'typescript';

/** @typedef {{ path: string, offset: number }} Import The imported file, and where it is named. */
/** @typedef {Map<string, Set<string>>} DirectoryGraph The siblings that each directory imports. */

const LUA_INCLUDE = /^--- include (\S+)$/gm;

/**
 * Lists the relative imports of a TypeScript file (type imports too) or the includes of a Lua file.
 * @param {string} file
 * @param {string} source
 * @returns {Import[]}
 */
export function listImports(file, source) {
  const references = file.endsWith('.lua')
    ? [...source.matchAll(LUA_INCLUDE)].map((match) => ({ fileName: match[1], pos: match.index }))
    : ts.preProcessFile(source).importedFiles.filter(({ fileName }) => fileName.startsWith('.'));
  return references.map(({ fileName = '', pos }) => ({
    path: resolve(dirname(file), fileName),
    offset: pos,
  }));
}

/**
 * The two sibling directories that an import crosses. An import between a directory and one of its
 * own subdirectories, such as a controller's of `dto/`, crosses none.
 * @param {string} importer
 * @param {string} imported
 * @returns {[from: string, to: string] | undefined}
 */
export function findSiblingEdge(importer, imported) {
  const [from, to] = [dirname(importer).split(sep), dirname(imported).split(sep)];
  const depth = from.findIndex((name, index) => name !== to[index]);
  if (depth === -1 || depth === to.length) return undefined;
  return [from.slice(0, depth + 1).join(sep), to.slice(0, depth + 1).join(sep)];
}

/**
 * @param {string} root
 * @returns {DirectoryGraph}
 */
export function buildDirectoryGraph(root) {
  /** @type {DirectoryGraph} */
  const graph = new Map();
  for (const name of globSync('{src,libs,bench}/**/*.{ts,tsx,js,lua}', { cwd: root })) {
    if (name.endsWith('.spec.ts')) continue;
    const file = join(root, name);
    for (const { path } of listImports(file, readFileSync(file, 'utf8'))) {
      const edge = findSiblingEdge(file, path);
      if (edge) graph.getOrInsert(edge[0], new Set()).add(edge[1]);
    }
  }
  return graph;
}

/**
 * The shortest chain of imports from one directory to another, relative to `root`.
 * @param {DirectoryGraph} graph
 * @param {{ from: string, to: string, root: string }} query
 * @returns {string[] | undefined}
 */
export function findImportChain(graph, { from, to, root }) {
  const chains = new Map([[from, [from]]]);
  for (const [directory, chain] of chains) {
    if (directory === to) return chain.map((path) => relative(root, path));
    for (const next of graph.get(directory) ?? []) chains.getOrInsert(next, [...chain, next]);
  }
  return undefined;
}
