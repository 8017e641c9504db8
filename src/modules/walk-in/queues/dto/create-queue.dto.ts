import { ApiProperty, type ApiPropertyOptions, ApiSchema } from '@nestjs/swagger';
import { IsBoolean, Matches, ValidateBy } from 'class-validator';
import {
  MAX_NAME_LENGTH,
  MAX_SECRET_LENGTH,
  MAX_URL_LENGTH,
  IsArrayOfSize,
  IsIntegerInRange,
  IsOneOf,
  IsText,
  OptionalField,
  RequiredField,
  toValidationOptions,
  IsNotBlank,
} from '../../../../common/decorators/validation.decorators.js';
import { isText } from '../../../../common/text.js';
import { PatchType } from '../../../../common/dto/patch-type.js';
import { WorkspaceScopedDto } from '../../../../common/dto/workspace-scoped.dto.js';
import { DAY_S } from '../../../../infrastructure/config/read-settings.js';
import { MAX_JOINS_PER_MINUTE } from '../../../auth/principal.js';
import type { OpeningHours } from '../../store/opening-hours.js';
import {
  findJoinFieldsError,
  JOIN_FIELDS_SCHEMA,
  type JoinFieldSetting,
} from './join-field.dto.js';
import { findOpeningHoursError, OPENING_HOURS_SCHEMA } from './opening-hours.validator.js';

const DEFAULT_EVENT_TYPES = [
  'position_changed',
  'confirmation_required',
  'expired',
  'dequeued',
] as const;

export const EVENT_TYPES = [...DEFAULT_EVENT_TYPES, 'joined'] as const;

export type EventType = (typeof EVENT_TYPES)[number];

/** BCP 47: a language, and optionally a script and a region. */
const LANGUAGE_TAG_PATTERN = /^[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2}|-\d{3})?$/i;
const MAX_QUEUE_LENGTH = 10_000;
const MAX_TIMEOUT_S = 30 * DAY_S;

function isTimeZone(name: string): boolean {
  try {
    // Temporal would also take the zone out of a whole date and time.
    return Temporal.Now.zonedDateTimeISO(name).timeZoneId.toLowerCase() === name.toLowerCase();
  } catch {
    return false;
  }
}

/** Not class-validator's `@IsTimeZone`, which accepts non-strings that convert to a zone name. */
function IsIanaTimeZone(): PropertyDecorator {
  const validate = (value: unknown): boolean => isText(value, MAX_NAME_LENGTH) && isTimeZone(value);
  return ValidateBy(
    { name: 'isIanaTimeZone', validator: { validate } },
    toValidationOptions('an IANA time zone, such as Asia/Singapore'),
  );
}

/** A constraint whose message is the cause that `findError` returns. */
function IsValidBy(findError: (value: unknown) => string | undefined): PropertyDecorator {
  return ValidateBy({
    name: findError.name,
    validator: {
      validate: (value) => findError(value) === undefined,
      defaultMessage: (validation) => `$property ${findError(validation?.value)}`,
    },
  });
}

@ApiSchema({ name: 'QueueFields' })
export class CreateQueueDto extends WorkspaceScopedDto {
  @RequiredField('Shown on the public pages.')
  @IsNotBlank()
  @IsText(MAX_NAME_LENGTH)
  name!: string;

  @OptionalField('Where events are POSTed. HTTPS only.')
  @IsText(MAX_URL_LENGTH)
  webhook_url?: string;

  @OptionalField('Signs events, in `X-Linie-Signature`. Never shown again.')
  @IsText(MAX_SECRET_LENGTH)
  webhook_secret?: string;

  @OptionalField('The events to send. Default: all but `joined`.')
  @IsOneOf(EVENT_TYPES, { each: true })
  @IsArrayOfSize(1, 16)
  on_events: EventType[] = [...DEFAULT_EVENT_TYPES];

  @OptionalField('Seconds in which the first entry must confirm. Default: no confirmation.')
  @IsIntegerInRange(1, MAX_TIMEOUT_S)
  confirmation_window?: number;

  @OptionalField('Seconds without a heartbeat, from joining, that expire an entry.')
  @IsIntegerInRange(1, MAX_TIMEOUT_S)
  heartbeat_timeout?: number;

  @OptionalField('Seconds that an entry may stay queued. Default: 43,200.')
  @IsIntegerInRange(1, MAX_TIMEOUT_S)
  entry_ttl: number = DAY_S / 2;

  @OptionalField('Seconds that a counter spends on one entry, until measured. Default: 120.')
  @IsIntegerInRange(1, DAY_S)
  typical_service_s: number = 120;

  @OptionalField('The maximum number of queued entries. Default: 1,000.')
  @IsIntegerInRange(1, MAX_QUEUE_LENGTH)
  max_entries: number = 1000;

  @OptionalField('Whether people may join. Default: true.')
  @IsBoolean()
  open: boolean = true;

  @OptionalField('Whether the join page and publishable keys may add entries.')
  @IsBoolean()
  self_join: boolean = false;

  @OptionalField('What the join page collects into `metadata`.')
  @ApiProperty(JOIN_FIELDS_SCHEMA)
  @IsValidBy(findJoinFieldsError)
  @IsArrayOfSize(0, 10)
  join_fields: JoinFieldSetting[] = [];

  @OptionalField('Joins a minute from one address, on the join page. Default: 300.')
  @IsIntegerInRange(1, MAX_JOINS_PER_MINUTE)
  joins_per_minute: number = 300;

  @OptionalField("Precedes the number in an entry's `label`.")
  @ApiProperty({ type: 'string', maxLength: 3 })
  @Matches(/^\p{L}{0,3}$/u, toValidationOptions('up to 3 letters'))
  number_prefix?: string;

  @OptionalField('When people may join, in `timezone`. A day left out is closed. Default: always.')
  @ApiProperty(OPENING_HOURS_SCHEMA as ApiPropertyOptions)
  @IsValidBy(findOpeningHoursError)
  opening_hours?: OpeningHours;

  @OptionalField("The language of the board's spoken calls. Default: en.")
  @Matches(LANGUAGE_TAG_PATTERN, toValidationOptions('a language tag, such as en or pt-BR'))
  language: string = 'en';

  @OptionalField(
    'The IANA time zone of `opening_hours`, reports and the daily restart of numbers. Default: UTC.',
  )
  @IsIanaTimeZone()
  timezone: string = 'UTC';

  @OptionalField('Seconds for which an event is retried. Default: 600.')
  @IsIntegerInRange(0, 7 * DAY_S)
  retry_for_s: number = 600;

  @OptionalField('The last position that gets `position_changed`. Default: all.')
  @IsIntegerInRange(1, MAX_QUEUE_LENGTH)
  position_events_within?: number;

  @OptionalField('Whether events add `number` and `status_url`.')
  @IsBoolean()
  include_links: boolean = false;
}

@ApiSchema({ name: 'QueueFieldsPatch' })
export class UpdateQueueDto extends PatchType(CreateQueueDto) {}

type Setting = Exclude<keyof CreateQueueDto, 'workspace_id' | 'webhook_secret'>;

/** As stored: with null for whatever is off. */
export type QueueSettings = { [K in Setting]: Exclude<UpdateQueueDto[K], undefined> };

/** Adds the default of each setting that a stored row predates. */
export function applySettingDefaults(stored: Partial<QueueSettings>): QueueSettings {
  const { workspace_id, webhook_secret, ...defaults } = new CreateQueueDto();
  const entries = Object.entries(defaults).map(([name, value]) => [name, value ?? null]);
  return { ...Object.fromEntries(entries), ...stored } as QueueSettings;
}
