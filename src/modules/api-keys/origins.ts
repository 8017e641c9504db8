import { applyDecorators } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import { ValidateBy } from 'class-validator';
import {
  MAX_URL_LENGTH,
  toValidationOptions,
} from '../../common/decorators/validation.decorators.js';
import { isText } from '../../common/text.js';

/** A scheme and a host, with no user, path or wildcard. */
const ORIGIN_PATTERN = /^[a-z][a-z\d+.-]*:\/\/[^\s/\\?#@*]+\/?$/i;
const EXAMPLE_ORIGIN = 'https://app.example.com';

function isOrigin(value: unknown): boolean {
  return isText(value, MAX_URL_LENGTH) && ORIGIN_PATTERN.test(value) && URL.canParse(value);
}

/** Validates each item of an array as a web origin. */
export function AreOrigins(): PropertyDecorator {
  const expected = `an origin such as ${EXAMPLE_ORIGIN}, with no path or wildcard`;
  return applyDecorators(
    ValidateBy(
      { name: 'isOrigin', validator: { validate: isOrigin } },
      toValidationOptions(expected, { each: true }),
    ),
    ApiProperty({ type: 'array', items: { type: 'string', example: EXAMPLE_ORIGIN } }),
  );
}

/** Not `URL.origin`, which is "null" for the scheme of an app's web view, such as capacitor://. */
export function normalizeOrigin(origin: string): string {
  const { protocol, host } = new URL(origin);
  return `${protocol}//${host.toLowerCase()}`;
}
