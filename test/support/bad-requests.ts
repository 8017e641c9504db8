import * as fc from 'fast-check';

/** A raw HTTP request. `path` and `query` are sent without further encoding. */
export interface RawRequest {
  method: string;
  path: string;
  query: string;
  headers: Record<string, string>;
  body: string | Buffer | undefined;
}

/** A valid request for a route, and the body fields that the route accepts. */
export interface RouteTarget {
  method: string;
  path: string;
  /** Indexes of the path segments that are parameters. */
  parameters: number[];
  body: Record<string, unknown>;
  fields: string[];
  /** A loopback URL whose host stays the same whatever is appended. */
  ownUrl: string;
}

const nestArrays = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);

const text = fc.oneof(
  { weight: 3, arbitrary: fc.string({ unit: 'binary', maxLength: 8 }) },
  {
    weight: 6,
    arbitrary: fc.constantFrom(
      ...['', ' ', '\0', 'a\0b', '\u0001', '\r\n', '\ud800', '\udc00x', '\uffff', '\u2028', '😀'],
      ...['__proto__', 'constructor', 'toString', 'null', 'NaN', '-1', '0', '1e400', '0x10'],
      ...["'; --", '"', '\\', '%', '*', '{ov}', ':id', '$1', '$&', '(', '[', '+', '-', '<b>', '..'],
      ...['0000-01-01T00:00:00Z', '9999-12-31T23:59:59-23:59', '2030-02-30T00:00:00Z', 'Etc/GMT+5'],
    ),
  },
  {
    weight: 2,
    arbitrary: fc
      .tuple(fc.constantFrom('a', '9', ' ', '😀'), fc.constantFrom(97, 128, 129, 257, 1000))
      .map(([character, length]) => character.repeat(length)),
  },
);

/** JSON text, since much of this cannot be held in a JavaScript value. */
function createJsonArbitrary({ ownUrl }: RouteTarget) {
  const scalar = fc.oneof(
    text.map((value) => JSON.stringify(value)),
    text.map((value) => JSON.stringify(`${ownUrl}/${value}`)),
    fc.constantFrom(
      ...['null', 'true', 'false', '0', '-0', '-1', '1', '1.5', '1e3', '1e9', '2147483648'],
      ...['9007199254740993', '1e308', '1e400', '-1e400', '1e-400', '9'.repeat(5000)],
      ...['[]', '{}', '[null]', nestArrays(31), nestArrays(32), `"${'x'.repeat(9000)}"`],
      // `JSON.parse` drops the first of two duplicate keys, so validation of its result misses it.
      `{"a":${nestArrays(20_000)},"a":1}`,
    ),
  );
  const name = fc.oneof(fc.constantFrom('url', 'secret', 'keys', 'toJSON', 'length'), text);
  return fc.oneof(
    { weight: 3, arbitrary: scalar },
    { weight: 1, arbitrary: fc.array(scalar, { maxLength: 3 }).map((items) => `[${items}]`) },
    {
      weight: 1,
      arbitrary: fc.array(fc.tuple(name, scalar), { maxLength: 2 }).map(serializeMembers),
    },
  );
}

function serializeMembers(members: [string, string][]) {
  return `{${members.map(([name, value]) => `${JSON.stringify(name)}:${value}`)}}`;
}

const urlEncodedText = fc.oneof(
  text.map((value) => encodeURIComponent(value.toWellFormed())),
  fc.constantFrom('%', '%zz', '%25%', '%c0%af', '%ed%a0%80', '%ff', '%2f', '%2500', ';a'),
);

const QUERY_NAMES = [
  ...['limit', 'cursor', 'status', 'state', 'erase', 'workspace_id', 'account_id', 'fleet_id'],
  ...['limit[]', '__proto__', '%'],
];
const query = fc
  .array(
    fc.tuple(fc.constantFrom(...QUERY_NAMES), urlEncodedText, fc.integer({ min: 1, max: 2 })),
    {
      minLength: 1,
      maxLength: 2,
    },
  )
  .map((pairs) => pairs.flatMap(([name, value, times]) => Array(times).fill(`${name}=${value}`)))
  .map((pairs) => pairs.join('&').slice(0, 12_000));

const HEADER_NAMES = [
  ...['authorization', 'content-type', 'content-encoding', 'idempotency-key', 'origin', 'accept'],
  ...['x-forwarded-for', 'accept-encoding', 'range', 'if-modified-since', 'last-event-id'],
];
const header = fc
  .tuple(
    fc.constantFrom(...HEADER_NAMES),
    fc.constantFrom(
      '',
      'Bearer ',
      'Bearer bs_',
      'Bearer e30.e30.',
      'sixteen-letters-',
      ',',
      '\xff',
    ),
    urlEncodedText,
  )
  .map(([name, start, rest]) => ({ [name]: start + rest }));

/** Generates the target's valid request with one mutation applied. */
export function buildBadRequests(target: RouteTarget): fc.Arbitrary<RawRequest> {
  const { method, path, parameters, fields } = target;
  const members = Object.entries(target.body).map(
    ([name, value]) => [name, JSON.stringify(value)] as [string, string],
  );
  const validBody = serializeMembers(members);

  const mutatedPaths = fc
    .tuple(fc.constantFrom(...parameters, -1), urlEncodedText, fc.boolean())
    .map(([index, invalidText, isAppended]) => {
      const segments = path.split('/');
      return segments
        .with(index, isAppended ? segments.at(index) + invalidText : invalidText)
        .join('/');
    });
  const mutatedFields = fc
    .array(
      fc.tuple(fc.constantFrom(...fields, ...fields, '__proto__'), createJsonArbitrary(target)),
      {
        minLength: 1,
        maxLength: 2,
      },
    )
    .map((mutation) => serializeMembers([...members, ...mutation]));
  const mutatedBodies = fc.oneof(
    createJsonArbitrary(target),
    fc.nat(validBody.length).map((length) => validBody.slice(0, length)),
    fc.uint8Array({ maxLength: 16 }).map((bytes) => Buffer.from(bytes)),
    fc.constantFrom(
      validBody.padEnd(65_537),
      nestArrays(30_000),
      Buffer.from(validBody, 'utf16le'),
    ),
  );

  const hasBody = method !== 'GET';
  const mutations = fc.oneof(
    { weight: parameters.length + 1, arbitrary: fc.record({ path: mutatedPaths }) },
    { weight: hasBody ? 1 : 6, arbitrary: fc.record({ query }) },
    { weight: 2, arbitrary: fc.record({ headers: header }) },
    { weight: hasBody ? 2 : 0, arbitrary: fc.record({ body: mutatedBodies }) },
    { weight: hasBody ? 1 + 2 * fields.length : 0, arbitrary: fc.record({ body: mutatedFields }) },
  );
  const body = hasBody ? validBody : undefined;
  return mutations.map((mutation) => ({ method, path, query: '', headers: {}, body, ...mutation }));
}
