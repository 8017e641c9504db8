import ipaddr from 'ipaddr.js';

/** Parses one setting. `parse` returns undefined for invalid text; `expected` describes valid text. */
export interface SettingType<T> {
  expected: string;
  parse(text: string): T | undefined;
}

export const string: SettingType<string> = { expected: 'text', parse: (text) => text };

/** Only a shell expands `~`. Unexpanded, it would create a directory of that name. */
export const path: SettingType<string> = {
  expected: 'a path that does not start with ~, which is not expanded',
  parse: (text) => (text.startsWith('~') ? undefined : text),
};

export function integer(min: number, max: number): SettingType<number> {
  return {
    expected: `an integer from ${min} to ${max}`,
    parse: (text) => (/^\d+$/.test(text) && +text >= min && +text <= max ? +text : undefined),
  };
}

export function oneOf<T extends string>(choices: readonly T[]): SettingType<T> {
  return {
    expected: `one of ${choices.join(', ')}`,
    parse: (text) => choices.find((choice) => choice === text.toLowerCase()),
  };
}

export function secret(minLength: number): SettingType<string> {
  return {
    expected: `at least ${minLength} printable ASCII characters, with no spaces`,
    parse: (text) => (text.length >= minLength && /^[!-~]+$/.test(text) ? text : undefined),
  };
}

export function url(...schemes: string[]): SettingType<string> {
  return {
    expected: `a URL that starts with ${schemes.map((scheme) => `${scheme}://`).join(' or ')}`,
    parse: (text) =>
      URL.canParse(text) && schemes.some((scheme) => text.startsWith(`${scheme}://`))
        ? text
        : undefined,
  };
}

const httpUrl = url('http', 'https');

/** Paths are appended to it, so it has no trailing slash, query or fragment. */
export const baseUrl: SettingType<string> = {
  expected: `${httpUrl.expected}, with no query or fragment`,
  parse: (text) => (/[?#]/.test(text) ? undefined : httpUrl.parse(text)?.replace(/\/+$/, '')),
};

const strictPostgresUrl = url('postgres', 'postgresql');

/** Also accepts a user with no host, as in `postgres://user@/db?host=/run/postgresql`. */
export const postgresUrl: SettingType<string> = {
  expected: strictPostgresUrl.expected,
  parse: (text) => strictPostgresUrl.parse(text.replace('@/', '@localhost/')) && text,
};

export const addressRange: SettingType<string> = {
  expected: 'an IP address or a CIDR range',
  parse(text) {
    const [address = '', bits] = text.split('/');
    // ipaddr.js alone would accept a typo such as `10.1` as an address.
    if (!ipaddr.IPv4.isValidFourPartDecimal(address) && !ipaddr.IPv6.isValid(address)) return;
    const range = bits === undefined ? `${address}/${address.includes(':') ? 128 : 32}` : text;
    return ipaddr.isValidCIDR(range) ? range : undefined;
  },
};

export function listOf<T>(item: SettingType<T>): SettingType<T[]> {
  return {
    expected: `a comma-separated list, each item ${item.expected}`,
    parse(text) {
      const parts = text.split(',').map((part) => part.trim());
      const items = parts.filter((part) => part !== '').map((part) => item.parse(part));
      return items.length > 0 && items.every((value) => value !== undefined) ? items : undefined;
    },
  };
}

export function allowNone<T>(list: SettingType<T[]>): SettingType<T[]> {
  return {
    expected: `"none" or ${list.expected}`,
    parse: (text) => (text.toLowerCase() === 'none' ? [] : list.parse(text)),
  };
}
