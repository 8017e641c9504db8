const NUMBER_FORMAT = new Intl.NumberFormat('en');

export function formatCount(value: number): string {
  return NUMBER_FORMAT.format(value);
}

export function formatPlural(value: number, singular: string, plural = `${singular}s`): string {
  return `${formatCount(value)} ${value === 1 ? singular : plural}`;
}

/** Formats a rounded duration: `40 s`, `12 min`, `2 h 5 min`, `3 days`. */
export function formatDuration(seconds: number): string {
  if (seconds < 59.5) return `${Math.max(0, Math.round(seconds))} s`;
  const minutes = Math.round(seconds / 60);
  if (minutes < 60) return `${minutes} min`;
  if (minutes >= 48 * 60) return formatPlural(Math.round(minutes / (24 * 60)), 'day');
  const hours = `${Math.floor(minutes / 60)} h`;
  return minutes % 60 === 0 ? hours : `${hours} ${minutes % 60} min`;
}

/** A join field's name as a label: `phone_number` is "Phone number". */
export function formatLabel(name: string): string {
  return name.replaceAll('_', ' ').replace(/^./, (first) => first.toUpperCase());
}
