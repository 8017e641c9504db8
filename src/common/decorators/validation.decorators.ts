// Each decorator combines class-validator constraints with the OpenAPI schema that describes them.
import { applyDecorators } from '@nestjs/common';
import { ApiProperty, type ApiPropertyOptions } from '@nestjs/swagger';
import { Transform } from 'class-transformer';
import {
  ArrayMaxSize,
  ArrayMinSize,
  IsArray,
  IsIn,
  IsInt,
  IsISO8601,
  IsObject,
  IsOptional,
  Matches,
  Max,
  Min,
  ValidateBy,
  type ValidationOptions,
} from 'class-validator';
import { ID_PATTERN } from '../ids.js';
import { createTextPattern, describeText } from '../text.js';

export const MAX_NAME_LENGTH = 128;
export const MAX_SECRET_LENGTH = 256;
export const MAX_URL_LENGTH = 2048;

/** With `each`, the constraint and its schema apply to the items of an array. */
type ItemOptions = Pick<ValidationOptions, 'each'>;

export function RequiredField(description: string): PropertyDecorator {
  return ApiProperty({ description });
}

/** A body field that may be omitted or null. Its initializer, if it has one, is its default. */
export function OptionalField(description: string): PropertyDecorator {
  return applyDecorators(
    IsOptional(),
    ApiProperty({ description, required: false, nullable: true }),
  );
}

/** A query parameter that may be omitted. An empty value (`?cursor=`) counts as omitted. */
export function OptionalQueryParameter(): PropertyDecorator {
  return applyDecorators(
    Transform(({ value }: { value: unknown }) => (value === '' ? undefined : value)),
    IsOptional(),
    ApiProperty({ required: false }),
  );
}

export function IsIntegerInRange(minimum: number, maximum: number): PropertyDecorator {
  const options = toValidationOptions(`an integer from ${minimum} to ${maximum}`);
  return applyDecorators(
    IsInt(options),
    Min(minimum, options),
    Max(maximum, options),
    ApiProperty({ type: 'integer', minimum, maximum }),
  );
}

/** Not `@Length`, which does not count variation selectors and accepts NUL. */
export function IsText(maxLength: number, itemOptions?: ItemOptions): PropertyDecorator {
  return applyDecorators(
    Matches(
      createTextPattern(maxLength),
      toValidationOptions(describeText(maxLength), itemOptions),
    ),
    ApiValueSchema({ type: 'string', minLength: 1, maxLength }, itemOptions),
  );
}

/** Rejects text that is only whitespace. */
export function IsNotBlank(): PropertyDecorator {
  return Matches(/\S/, { message: '$property must not be blank' });
}

/** For text that is compared exactly, where pasted whitespace would make it match nothing. */
export function IsTrimmed(itemOptions?: ItemOptions): PropertyDecorator {
  const expected = 'a string without leading or trailing whitespace';
  return Matches(/^\S(.*\S)?$/s, toValidationOptions(expected, itemOptions));
}

/** A URL with a host and any scheme. */
export function IsAbsoluteUrl(): PropertyDecorator {
  const validate = (value: unknown): boolean =>
    typeof value === 'string' && /^[^\s:]+:\/\/\S+$/.test(value) && Boolean(URL.parse(value)?.host);
  return ValidateBy(
    { name: 'isAbsoluteUrl', validator: { validate } },
    toValidationOptions('a URL with a scheme and a host, such as wss://pod.example.com'),
  );
}

export function IsId(itemOptions?: ItemOptions): PropertyDecorator {
  return applyDecorators(
    Matches(ID_PATTERN, toValidationOptions('an id', itemOptions)),
    ApiValueSchema({ type: 'string' }, itemOptions),
  );
}

export function IsOneOf(values: readonly string[], itemOptions?: ItemOptions): PropertyDecorator {
  return applyDecorators(
    IsIn(values, toValidationOptions(`one of ${values.join(', ')}`, itemOptions)),
    ApiValueSchema({ type: 'string', enum: values }, itemOptions),
  );
}

export function IsArrayOfSize(minItems: number, maxItems: number): PropertyDecorator {
  const options = toValidationOptions(`an array of ${minItems} to ${maxItems} items`);
  return applyDecorators(
    IsArray(options),
    ArrayMinSize(minItems, options),
    ArrayMaxSize(maxItems, options),
    ApiProperty({ minItems, maxItems }),
  );
}

export function IsJsonObject(): PropertyDecorator {
  return applyDecorators(
    IsObject(toValidationOptions('a JSON object')),
    ApiProperty({ type: 'object', additionalProperties: true }),
  );
}

/** Requires a UTC offset: without one, the instant would depend on the server's time zone. */
export function IsDateTime(): PropertyDecorator {
  const options = toValidationOptions(
    'an ISO-8601 time with an offset, such as 2030-01-31T09:00:00Z',
  );
  // ISO 8601 also has week dates and ordinal dates, which Date.parse rejects.
  const validate = (value: unknown): boolean =>
    typeof value === 'string' && !Number.isNaN(Date.parse(value));
  return applyDecorators(
    IsISO8601({ strict: true }, options),
    Matches(/T.*(Z|[+-]\d\d:?\d\d)$/, options),
    ValidateBy({ name: 'isParsableDate', validator: { validate } }, options),
    ApiProperty({ type: 'string', format: 'date-time' }),
  );
}

/** Gives a constraint the message "<field> must be <expected>". */
export function toValidationOptions(
  expected: string,
  { each }: ItemOptions = {},
): ValidationOptions {
  const message = `$property must be ${each ? 'an array in which each item is ' : ''}${expected}`;
  return { each, message };
}

function ApiValueSchema(schema: object, { each }: ItemOptions = {}): PropertyDecorator {
  return ApiProperty((each ? { type: 'array', items: schema } : schema) as ApiPropertyOptions);
}
