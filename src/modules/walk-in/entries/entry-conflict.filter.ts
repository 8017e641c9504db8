import { type ArgumentsHost, Catch, type ExceptionFilter } from '@nestjs/common';
import { sendError } from '../../../common/filters/error.filter.js';
import { createConflictError } from '../../../common/versions.js';
import { PublicUrlService } from '../public-url.service.js';
import { toRawJsonValue } from '../raw-json.js';
import { serializeEntry } from './dto/entry-response.dto.js';
import { EntryConflictError } from './unwrap-result.js';

/** Adds the entry's response to an `EntryConflictError`. Only for routes that may show metadata. */
@Catch(EntryConflictError)
export class EntryConflictFilter implements ExceptionFilter {
  constructor(private readonly publicUrls: PublicUrlService) {}

  catch({ queueId, entry, message }: EntryConflictError, host: ArgumentsHost): void {
    const statusUrl = this.publicUrls.getStatusUrl(queueId, entry.id);
    const current = toRawJsonValue(serializeEntry(queueId, entry, statusUrl));
    sendError(createConflictError(message, current), host.switchToHttp().getResponse());
  }
}
