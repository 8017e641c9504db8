const LZF_ENCODING = 3;

/** Reads the primitives of Redis's RDB format: lengths, strings and listpacks. */
export class RdbReader {
  constructor(
    private readonly bytes: Buffer,
    public offset = 0,
  ) {}

  readBytes(count: number): Buffer {
    if (this.offset + count > this.bytes.length) throw new Error('unexpected end of the file');
    return this.bytes.subarray(this.offset, (this.offset += count));
  }

  readByte(): number {
    return this.readBytes(1).readUInt8();
  }

  readLength(firstByte = this.readByte()): number {
    if (firstByte < 0x40) return firstByte;
    if (firstByte < 0x80) return ((firstByte & 0x3f) << 8) | this.readByte();
    if (firstByte === 0x80) return this.readBytes(4).readUInt32BE();
    return Number(this.readBytes(8).readBigUInt64BE());
  }

  /** Returns the stored bytes, and if they are compressed, their decompressed length. */
  readRawString(): { bytes: Buffer; decompressedLength?: number } {
    const firstByte = this.readByte();
    if (firstByte < 0xc0) return { bytes: this.readBytes(this.readLength(firstByte)) };
    const encoding = firstByte & 0x3f;
    // The other encodings are integers of 1, 2 and 4 bytes.
    if (encoding !== LZF_ENCODING) return { bytes: this.readBytes(2 ** encoding) };
    const [storedLength, decompressedLength] = [this.readLength(), this.readLength()];
    return { bytes: this.readBytes(storedLength), decompressedLength };
  }

  /** Reads a string that holds a listpack, and returns its elements, with integers in decimal. */
  readListpack(): Buffer[] {
    const { bytes, decompressedLength } = this.readRawString();
    const listpack = decompressedLength ? decompressLzf(bytes, decompressedLength) : bytes;
    // The header is a 4-byte size and a 2-byte count. The last byte is a terminator.
    const reader = new RdbReader(listpack, 6);
    const elements: Buffer[] = [];
    while (reader.offset < listpack.length - 1) {
      const startOffset = reader.offset;
      const element = reader.readListpackElement();
      elements.push(Buffer.isBuffer(element) ? element : Buffer.from(String(element)));
      // The element's size follows it, in 7 bits per byte.
      reader.readBytes(Math.ceil((reader.offset - startOffset).toString(2).length / 7));
    }
    return elements;
  }

  private readListpackElement(): Buffer | number | bigint {
    const encoding = this.readByte();
    if (encoding < 0x80) return encoding;
    if (encoding < 0xc0) return this.readBytes(encoding & 0x3f);
    if (encoding < 0xe0) return BigInt.asIntN(13, BigInt((encoding << 8) | this.readByte()));
    if (encoding < 0xf0) return this.readBytes(((encoding & 0x0f) << 8) | this.readByte());
    if (encoding === 0xf0) return this.readBytes(this.readBytes(4).readUInt32LE());
    if (encoding === 0xf4) return this.readBytes(8).readBigInt64LE();
    const byteCount = encoding - 0xf0 + 1;
    return this.readBytes(byteCount).readIntLE(0, byteCount);
  }
}

function decompressLzf(compressed: Buffer, length: number): Buffer {
  const [reader, output] = [new RdbReader(compressed), Buffer.alloc(length)];
  for (let offset = 0; offset < length;) {
    const control = reader.readByte();
    if (control < 0x20) {
      offset += reader.readBytes(control + 1).copy(output, offset);
      continue;
    }
    const matchLength = (control >> 5) + (control >= 0xe0 ? reader.readByte() : 0) + 2;
    const distance = (((control & 0x1f) << 8) | reader.readByte()) + 1;
    // Byte by byte, because a match may overlap its own output.
    for (const endOffset = offset + matchLength; offset < endOffset; offset++) {
      output.writeUInt8(output.readUInt8(offset - distance), offset);
    }
  }
  return output;
}
