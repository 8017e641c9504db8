import type { VNode } from 'preact';
import type {
  OpeningHours,
  Weekday,
} from '../../../../../src/modules/walk-in/store/opening-hours.js';
import { type EditorProps, FieldInputError } from '../../forms/fields.js';

const DAY_NAMES: Record<Weekday, string> = {
  mon: 'Monday',
  tue: 'Tuesday',
  wed: 'Wednesday',
  thu: 'Thursday',
  fri: 'Friday',
  sat: 'Saturday',
  sun: 'Sunday',
};
const DAYS = Object.keys(DAY_NAMES) as Weekday[];
const TIME_PATTERN = /^(\d{1,2})(?:[:.h]?([0-5]\d))?\s*(?:([ap])\.?m\.?)?$/i;

/** Each day's ranges as they are typed, such as `09:00-12:00, 13:00-17:00`. */
type HoursText = Record<Weekday, string>;

export function toHoursText(hours: OpeningHours | null): HoursText {
  const formatDay = (day: Weekday): string =>
    (hours?.[day] ?? []).map((range) => range.join('-')).join(', ');
  return Object.fromEntries(DAYS.map((day) => [day, formatDay(day)])) as HoursText;
}

/** Reads `9`, `9:30`, `9.30`, `0930` or `5 pm` as `HH:MM`. Undefined if it is none of these. */
function parseTime(text: string): string | undefined {
  const [, digits, minute = '00', meridiem] = TIME_PATTERN.exec(text.trim()) ?? [];
  if (!digits || (meridiem && Number(digits) > 12)) return undefined;
  const hour = meridiem
    ? (Number(digits) % 12) + (meridiem.toLowerCase() === 'p' ? 12 : 0)
    : Number(digits);
  const time = `${String(hour).padStart(2, '0')}:${minute}`;
  return time <= '24:00' ? time : undefined;
}

function parseRange(day: Weekday, text: string): [string, string] {
  const [start, rawEnd, ...excess] = text.split(/\p{Dash}|\bto\b/u).map(parseTime);
  const context = `has “${text.trim()}” on ${DAY_NAMES[day]}`;
  if (!start || !rawEnd || excess.length > 0)
    throw new FieldInputError(`${context}, which is not a range such as 09:00-17:00`);
  const end = rawEnd === '00:00' ? '24:00' : rawEnd;
  if (start >= end) {
    throw new FieldInputError(
      `${context}, which does not end after it starts. To pass midnight, end at 24:00 and start the next day at 00:00`,
    );
  }
  return [start, end];
}

/** Null, which is always open, if every day is blank. */
export function parseOpeningHours(json: string): OpeningHours | null {
  const hoursText = JSON.parse(json) as HoursText;
  const days = DAYS.filter((day) => hoursText[day].trim()).map((day) => {
    const rangeTexts = hoursText[day]
      .split(/[,;]/)
      .filter((text) => !/^\s*(closed)?\s*$/i.test(text));
    return [day, rangeTexts.map((text) => parseRange(day, text))] as const;
  });
  return days.length > 0 ? Object.fromEntries(days) : null;
}

export function OpeningHoursEditor({ value, isInvalid, onChange }: EditorProps<HoursText>): VNode {
  const isAlwaysOpen = DAYS.every((day) => value[day].trim() === '');
  return (
    <div class="editor">
      {DAYS.map((day) => (
        <label class="row" key={day}>
          <span>{DAY_NAMES[day]}</span>
          <input
            value={value[day]}
            aria-invalid={isInvalid && value[day] !== ''}
            placeholder={isAlwaysOpen ? 'Always open' : 'Closed'}
            onInput={(event) => onChange({ ...value, [day]: event.currentTarget.value })}
          />
        </label>
      ))}
    </div>
  );
}
