import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { DurationDistribution, createLogNormalDistribution } from './distributions.js';

const UTF16_BOM = Buffer.from([0xff, 0xfe]);

/** Loads session durations from `path`, or returns a heavy-tailed synthetic distribution. */
export function loadSessionDurations(path: string | undefined): DurationDistribution {
  if (path === undefined) return createLogNormalDistribution(200, 1.6);
  // npm runs scripts in the package directory; INIT_CWD is the directory that it was invoked from.
  const bytes = readFileSync(resolve(process.env.INIT_CWD ?? '.', path));
  return new DurationDistribution(parseDurations(bytes, path));
}

/**
 * Parses one duration in seconds per line. Skips blank lines, `#` comments and a column heading.
 */
export function parseDurations(bytes: Buffer, fileName: string): number[] {
  const text = bytes.toString(bytes.subarray(0, 2).equals(UTF16_BOM) ? 'utf16le' : 'utf8');
  const cells = text
    .split(/\r\n?|\n/)
    .map((line, index) => ({ lineNumber: index + 1, cell: parseCell(line) }))
    .filter(({ cell }) => cell !== '');
  if (/^\p{L}/u.test(cells[0]?.cell ?? '')) cells.shift();

  const durationsS = cells.map(({ lineNumber, cell }) => {
    const seconds = Number(cell);
    if (Number.isFinite(seconds) && seconds >= 0) return seconds;
    const excerpt = JSON.stringify(cell.slice(0, 40));
    throw new Error(
      `${fileName}, line ${lineNumber}: expected one length in seconds, found ${excerpt}`,
    );
  });
  if (!durationsS.some((seconds) => seconds > 0))
    throw new Error(`${fileName} has no length above 0`);
  return durationsS;
}

/** Strips a comment, and the quotes and empty columns of a spreadsheet export. */
function parseCell(line: string): string {
  return line.replace(/#.*/, '').replace(/^[\s"]+|[\s",;]+$/g, '');
}
