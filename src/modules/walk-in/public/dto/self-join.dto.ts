import { ApiSchema } from '@nestjs/swagger';
import { IsBoolean, isEmail } from 'class-validator';
import {
  IsJsonObject,
  OptionalField,
} from '../../../../common/decorators/validation.decorators.js';
import { describeText, isText } from '../../../../common/text.js';
import { createValidationError } from '../../../../common/errors/api-error.js';
import type { JsonObject } from '../../../../common/json-body.js';
import { IsJoinToken } from '../../entries/dto/entry-requests.dto.js';
import type { JoinFieldDto } from '../../queues/dto/join-field.dto.js';
import { assertMetadataSize } from '../../raw-json.js';

const MAX_FIELD_LENGTH = 256;
const PHONE_PATTERN = /^\(?\+?[\s().\p{Dash}/]*(\d[\s().\p{Dash}/]*){3,20}$/u;

@ApiSchema({ name: 'SelfJoinBody' })
export class SelfJoinDto {
  @OptionalField("Text for any of the queue's `join_fields`.")
  @IsJsonObject()
  metadata: JsonObject = {};

  @OptionalField('Exempts the entry from heartbeats and confirmation, as on a kiosk.')
  @IsBoolean()
  in_person?: boolean;

  @IsJoinToken()
  join_token?: string;
}

/** Returns the non-blank values as JSON text. Rejects any field that is not in `joinFields`. */
export function validateJoinFields(joinFields: JoinFieldDto[], { metadata }: SelfJoinDto): string {
  const values = new Map<string, string>();
  for (const [name, rawValue] of Object.entries(metadata)) {
    const value = typeof rawValue === 'string' ? rawValue.trim() : rawValue;
    if (value === '' || value === null) continue;
    const path = `metadata.${name.slice(0, 64)}`;
    const field = joinFields.find((joinField) => joinField.name === name);
    if (!field) throw createValidationError(path, "is not one of this queue's join_fields");
    if (!isText(value, MAX_FIELD_LENGTH)) {
      throw createValidationError(path, `must be ${describeText(MAX_FIELD_LENGTH)}`);
    }
    values.set(name, parseValue(path, field.type, value));
  }
  const missing = joinFields.find(({ name, required }) => required && !values.has(name));
  if (missing) throw createValidationError(`metadata.${missing.name}`, 'is required');
  return assertMetadataSize(JSON.stringify(Object.fromEntries(values)));
}

function parseValue(path: string, type: JoinFieldDto['type'], text: string): string {
  if (type === 'text') return text;
  // Removes the directional marks that come with a pasted contact, and maps full-width characters.
  const value = text
    .normalize('NFKC')
    .replaceAll(/\p{Format}/gu, '')
    .trim();
  if (type === 'email') {
    if (isEmail(value)) return value;
    throw createValidationError(path, 'must be an email address');
  }
  // Both blocks of Arabic-Indic digits start at a multiple of 16.
  const phone = value.replaceAll(/[٠-٩۰-۹]/g, (digit) => String(digit.charCodeAt(0) % 16));
  if (PHONE_PATTERN.test(phone)) return phone;
  throw createValidationError(path, 'must be a phone number of 3 to 20 digits');
}
