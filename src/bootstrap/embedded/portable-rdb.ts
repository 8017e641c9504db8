import { RdbReader } from './rdb-reader.js';

/** The RDB version of Redis 7.0, which every later Redis and Valkey reads. */
export const PORTABLE_RDB_HEADER = 'REDIS0010';

const EOF_OPCODE = 0xff;
const SET_TYPE = 2;
const STREAM_TYPE = 19;
const LISTPACK_SET_TYPE = 20;
/** For each stream type, how many length fields follow those of `STREAM_TYPE`. */
const EXTRA_STREAM_FIELD_COUNTS: Record<number, number> = { [STREAM_TYPE]: 0, 21: 0, 26: 5, 27: 5 };

/**
 * The layout of each record that is copied unchanged, by its first byte. `s` is a string, `n` a
 * length and `d` eight bytes. A second element is repeated as often as the preceding length says.
 */
const LAYOUTS: Record<number, [fields: string, repeatedFields?: string]> = {
  0: ['ss'], // string
  [SET_TYPE]: ['s', 's'],
  4: ['s', 'ss'], // hash
  5: ['s', 'sd'], // sorted set
  11: ['ss'], // set of integers
  16: ['ss'], // hash in a listpack
  17: ['ss'], // sorted set in a listpack
  18: ['s', 'ns'], // list
  0xfa: ['ss'], // metadata
  0xfb: ['nn'], // table sizes
  0xfc: ['d'], // the next key's expiry
  0xfe: ['n'], // database number
};

/**
 * Converts an RDB file of Anteroom's keys from a later Redis or Valkey to the format of Redis 7.0.
 * Throws on a record type that Anteroom's keys do not have.
 */
export function convertToPortableRdb(rdb: Buffer): Buffer {
  const reader = new RdbReader(rdb, PORTABLE_RDB_HEADER.length);
  const chunks: Buffer[] = [Buffer.from(PORTABLE_RDB_HEADER)];

  /** Advances past the fields, and returns their bytes. */
  function readFields(fields: string, repeatedFields?: string): Buffer {
    const startOffset = reader.offset;
    for (const field of fields) {
      if (field === 's') reader.readRawString();
      else if (field === 'n') reader.readLength();
      else reader.readBytes(8);
    }
    if (repeatedFields) {
      for (let count = reader.readLength(); count > 0; count--) readFields(repeatedFields);
    }
    return rdb.subarray(startOffset, reader.offset);
  }

  function convertRecord(type: number): Buffer[] {
    const [layout, extraFieldCount] = [LAYOUTS[type], EXTRA_STREAM_FIELD_COUNTS[type]];
    if (layout) return [Buffer.of(type), readFields(...layout)];
    if (type === LISTPACK_SET_TYPE) {
      const [key, members] = [readFields('s'), reader.readListpack()];
      const strings = members.flatMap((member) => [encodeLength(member.length), member]);
      return [Buffer.of(SET_TYPE), key, encodeLength(members.length), ...strings];
    }
    if (extraFieldCount === undefined) throw new Error(`unsupported record type ${type}`);
    const [entries, counters] = [readFields('s', 'ss'), readFields('n'.repeat(8))];
    if (reader.readLength() > 0) throw new Error('a stream has a consumer group');
    readFields('n'.repeat(extraFieldCount));
    return [Buffer.of(STREAM_TYPE), entries, counters, encodeLength(0)];
  }

  for (let type = reader.readByte(); type !== EOF_OPCODE; type = reader.readByte()) {
    chunks.push(...convertRecord(type));
  }
  // Redis does not verify a checksum of zero.
  return Buffer.concat([...chunks, Buffer.of(EOF_OPCODE), Buffer.alloc(8)]);
}

function encodeLength(length: number): Buffer {
  const bytes = Buffer.of(0x80, 0, 0, 0, 0);
  bytes.writeUInt32BE(length, 1);
  return bytes;
}
