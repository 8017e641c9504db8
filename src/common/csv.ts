import { pipeline, Readable } from 'node:stream';
import { StreamableFile } from '@nestjs/common';
import { stringify } from 'csv-stringify';

/**
 * Streams `rows` as a CSV download that a spreadsheet opens correctly: UTF-8 with a BOM, CRLF, and an
 * apostrophe before any text that it would evaluate as a formula. `fileName` must be ASCII.
 */
export function createCsvFile<Row extends object>(
  fileName: string,
  columns: readonly (keyof Row & string)[],
  rows: Iterable<Row> | AsyncIterable<Row>,
): StreamableFile {
  const csv = stringify({
    columns,
    header: true,
    bom: true,
    record_delimiter: 'windows',
    escape_formulas: true,
    // In many locales a spreadsheet splits at semicolons, which could start a cell with a formula.
    quoted_match: /[;\t\r\n]/,
  });
  // An error destroys `csv`, which aborts the response.
  pipeline(Readable.from(rows), csv, () => undefined);
  return new StreamableFile(csv, {
    type: 'text/csv; charset=utf-8',
    disposition: `attachment; filename="${fileName}"`,
  });
}
