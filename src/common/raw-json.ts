import { type Node, parseTree } from 'jsonc-parser';

/** Metadata is usually an object, and may be any JSON value. */
export const METADATA_SCHEMA = {
  oneOf: [
    { type: 'object', additionalProperties: true },
    { type: 'array', items: {} },
    { type: 'string' },
    { type: 'number' },
    { type: 'boolean' },
  ],
};

/** A member of a JSON object as compact text, with every number's digits. Undefined if null. */
export function extractRawMember(objectText: string, name: string): string | undefined {
  const member = getMembers(parseTree(objectText) as Node).get(name);
  return member && member.type !== 'null' ? serializeCompact(member, objectText) : undefined;
}

/** JSON text of the non-empty object `fields`, followed by `metadata` (JSON text) if defined. */
export function appendRawMetadata(fields: object, metadata: string | undefined): string {
  const json = JSON.stringify(fields);
  return metadata === undefined ? json : `${json.slice(0, -1)},"metadata":${metadata}}`;
}

/**
 * Serializes the syntax tree, since a JavaScript object would drop `__proto__` and reorder
 * numeric keys.
 */
function serializeCompact(node: Node, source: string): string {
  const serializeChild = (child: Node): string => serializeCompact(child, source);
  if (node.type === 'number') return source.slice(node.offset, node.offset + node.length);
  if (node.type === 'array') return `[${node.children?.map(serializeChild).join()}]`;
  if (node.type !== 'object') return JSON.stringify(node.value);
  const members = [...getMembers(node)];
  return `{${members.map(([name, value]) => `${JSON.stringify(name)}:${serializeChild(value)}`).join()}}`;
}

/** For a duplicate key, the last value is used. */
function getMembers({ children = [] }: Node): Map<string, Node> {
  const pairs = children.map((member) => member.children as [Node, Node]);
  return new Map(pairs.map(([name, value]) => [name.value as string, value]));
}
