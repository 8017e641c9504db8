import { createContext, render, type VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { readStorage, writeStorage } from '../storage.js';
import { Formats } from './formats.js';
import {
  getDirection,
  type Language,
  LANGUAGE_NAMES,
  negotiateLanguage,
  toLanguage,
} from './languages.js';

const RELOAD_DELAY_MS = 5000;

/**
 * A page's catalogues: the result of `import.meta.glob` for files named `<language>.ts`, each with
 * its messages as the default export. Each is a separate chunk.
 */
export type Catalogues<Messages> = Record<string, () => Promise<{ default: Messages }>>;

export interface Locale<Messages> {
  language: Language;
  messages: Messages;
  formats: Formats;
  /** Switches to `language`, or without one back to the language that the page started in. */
  setLanguage(language?: Language): void;
}

interface LocalizedPageOptions {
  /** On a device that many people use, a switch is not remembered. */
  isSharedDevice?: boolean;
}

const LocaleContext = createContext<Locale<unknown> | undefined>(undefined);

/** The locale of the page that `renderLocalizedPage` rendered. */
export function useLocale<Messages>(): Locale<Messages> {
  return useContext(LocaleContext) as Locale<Messages>;
}

export async function loadMessages<Messages>(
  catalogues: Catalogues<Messages>,
  language: Language,
): Promise<Messages> {
  const path = Object.keys(catalogues).find((candidate) => candidate.endsWith(`/${language}.ts`));
  const load = catalogues[path ?? ''];
  if (!load) throw new Error(`The page has no catalogue for the language ${language}.`);
  return (await load()).default;
}

/** Renders `page` in the language of the switch, else of `?lang=`, else of the browser. */
export function renderLocalizedPage<Messages>(
  catalogues: Catalogues<Messages>,
  page: VNode,
  { isSharedDevice = false }: LocalizedPageOptions = {},
): void {
  const initialLanguage = negotiateLanguage([
    (!isSharedDevice && readStorage('localStorage', 'language')) || '',
    new URLSearchParams(location.search).get('lang') ?? '',
    ...navigator.languages,
  ]);
  let requestedLanguage = initialLanguage;

  async function renderIn(language: Language): Promise<void> {
    requestedLanguage = language;
    const messages = await loadMessages(catalogues, language);
    if (language !== requestedLanguage) return;
    // The browser's own tag adds its region's conventions, such as a 24-hour clock for en-GB.
    const tag = navigator.languages.find((candidate) => toLanguage(candidate) === language);
    const locale = {
      language,
      messages,
      formats: new Formats(toValidLocale(tag) ?? language),
      setLanguage,
    };
    Object.assign(document.documentElement, { lang: language, dir: getDirection(language) });
    render(<LocaleContext.Provider value={locale}>{page}</LocaleContext.Provider>, document.body);
  }

  function setLanguage(language = initialLanguage): void {
    if (!isSharedDevice) writeStorage('localStorage', 'language', language);
    // A browser caches a failed `import()` until the page is reloaded.
    renderIn(language).catch(() => navigator.onLine && location.reload());
  }

  renderIn(initialLanguage).catch(() => setTimeout(() => location.reload(), RELOAD_DELAY_MS));
}

/** A browser can report a tag that `Intl` rejects, such as `en-US@posix`. */
function toValidLocale(tag = ''): string | undefined {
  return /^[a-z]{2}(-[a-z]{4})?(-[a-z]{2}|-\d{3})?/i.exec(tag)?.[0];
}

/** `label` is the word for "Language" in the page's catalogue. */
export function LanguageSwitch({ label }: { label: string }): VNode {
  const { language, setLanguage } = useLocale();
  return (
    <select
      class="language-switch"
      aria-label={label}
      value={language}
      onChange={(event) => setLanguage(event.currentTarget.value as Language)}
    >
      {Object.entries(LANGUAGE_NAMES).map(([option, name]) => (
        <option key={option} value={option} lang={option}>
          {name}
        </option>
      ))}
    </select>
  );
}
