import type { Language } from './languages.js';

/** Text for each plural category that the language has. `#` stands for the count. */
type PluralForms = Partial<Record<Intl.LDMLPluralRule, string>> & { other: string };

/** Formats values for one locale. Digits are Latin in all, like those of an entry's label. */
export class Formats {
  constructor(private readonly locale: string) {}

  formatNumber(value: number, options?: Intl.NumberFormatOptions): string {
    return value.toLocaleString(this.locale, { numberingSystem: 'latn', ...options });
  }

  /** Rounds up to a minute, and shows hours and minutes: `12 min`, `2 hr 5 min`. */
  formatDuration(seconds: number): string {
    const minutes = Math.max(1, Math.ceil(seconds / 60));
    return Object.entries({ hour: Math.floor(minutes / 60), minute: minutes % 60 })
      .filter(([, value]) => value > 0)
      .map(([unit, value]) => this.formatNumber(value, { style: 'unit', unit }))
      .join(' ');
  }

  /** The weekday and time of `instant`, in `timeZone` or else in the device's zone. */
  formatWeekdayTime(instant: string, timeZone?: string): string {
    return this.formatInstant(instant, {
      weekday: 'long',
      hour: 'numeric',
      minute: '2-digit',
      timeZone,
    });
  }

  formatInstant(instant: string, options: Intl.DateTimeFormatOptions): string {
    return new Date(instant).toLocaleString(this.locale, { numberingSystem: 'latn', ...options });
  }
}

/** For a catalogue: selects the form for `count` by the plural rules of `language`. */
export function selectPlural(language: Language, count: number, forms: PluralForms): string {
  const form = forms[new Intl.PluralRules(language).select(count)] ?? forms.other;
  return form.replace('#', new Formats(language).formatNumber(count));
}

/** For a catalogue: keeps user text of the other direction from reordering the sentence. */
export function isolateText(text: string): string {
  return `\u2068${text}\u2069`;
}

/** Formats a countdown: `1:05`, or `2:01:05` from an hour on. */
export function formatCountdown(seconds: number): string {
  const total = Math.max(0, Math.floor(seconds));
  const parts = [Math.floor(total / 3600), Math.floor(total / 60) % 60, total % 60];
  return parts
    .slice(total < 3600 ? 1 : 0)
    .map((part, index) => String(part).padStart(index === 0 ? 1 : 2, '0'))
    .join(':');
}
