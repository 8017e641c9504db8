import { Injectable, type PipeTransform } from '@nestjs/common';
import { createValidationError } from '../../common/errors/api-error.js';
import { describeText, isText } from '../../common/text.js';

/** The longest DNS name, plus a port. */
const MAX_HOST_LENGTH = 259;

/** Clients resolve `.` and `..` in a path: removing such a pod would be a DELETE of its fleet. */
@Injectable()
export class ParseHostPipe implements PipeTransform<string, string> {
  transform(host: string): string {
    if (isText(host, MAX_HOST_LENGTH) && host !== '.' && host !== '..') return host;
    const expected = `${describeText(MAX_HOST_LENGTH)}, other than "." and ".."`;
    throw createValidationError('host', `must be ${expected}`);
  }
}
