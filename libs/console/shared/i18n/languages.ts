/** The languages of the public pages, each with its name in that language. */
export const LANGUAGE_NAMES = {
  en: 'English',
  es: 'Español',
  pt: 'Português',
  fr: 'Français',
  de: 'Deutsch',
  zh: '中文',
  ar: 'العربية',
};

export type Language = keyof typeof LANGUAGE_NAMES;

const DEFAULT_LANGUAGE: Language = 'en';
const RIGHT_TO_LEFT_LANGUAGES: Language[] = ['ar'];

/** The supported language of a BCP 47 tag: `pt` for `pt-BR`. */
export function toLanguage(tag: string): Language | undefined {
  const [subtag = ''] = tag.toLowerCase().split('-');
  return Object.hasOwn(LANGUAGE_NAMES, subtag) ? (subtag as Language) : undefined;
}

/** The first supported language of `tags`, which are in order of preference. */
export function negotiateLanguage(tags: readonly string[]): Language {
  return tags.map(toLanguage).find(Boolean) ?? DEFAULT_LANGUAGE;
}

export function getDirection(language: Language): 'ltr' | 'rtl' {
  return RIGHT_TO_LEFT_LANGUAGES.includes(language) ? 'rtl' : 'ltr';
}
