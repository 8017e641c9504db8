import { Injectable } from '@nestjs/common';
import { parseDto } from '../../../common/dto/parse-dto.js';
import type { Principal } from '../../auth/principal.js';
import { HttpClientService } from '../../../infrastructure/http-client/http-client.service.js';
import { createLruCache } from '../../../infrastructure/cache/lru-cache.js';
import { extractRawMember } from '../../../common/raw-json.js';
import { createTextPattern, describeText } from '../../../common/text.js';
import { MAX_NAME_LENGTH } from '../../../common/decorators/validation.decorators.js';
import { ApiError, createValidationError } from '../../../common/errors/api-error.js';
import type { JsonObject } from '../../../common/json-body.js';
import { CryptoService } from '../../../infrastructure/crypto/crypto.service.js';
import type { NotifyTarget } from '../events/seat-event.js';
import type { WorkspaceEntity } from '../../workspaces/workspace.entity.js';
import { NotifyDto, AdmissionOptionsDto } from './dto/admission.dto.js';
import { createSpellingValidator } from './field-spelling.js';

const MAX_CACHE_CHARACTERS = 32 * 1024 * 1024;
const ENTRY_OVERHEAD_CHARACTERS = 200;
const MAX_METADATA_BYTES = 1024;
const SUBJECT_PATTERN = createTextPattern(MAX_NAME_LENGTH);

const validateBodySpelling = createSpellingValidator([
  'queue_ticket',
  'workspace_id',
  'persona',
  'priority',
  'notify',
  'subject',
  'metadata',
]);
const validateNotifySpelling = createSpellingValidator(['url', 'secret'], 'notify.');

export interface AdmissionOptions {
  persona: string | undefined;
  priority: number | undefined;
  /** The encrypted `NotifyTarget`. */
  notify: string | undefined;
}

const NO_OPTIONS: AdmissionOptions = { persona: undefined, priority: undefined, notify: undefined };

/** Validates a mint's options, and rejects those that its principal may not use. */
@Injectable()
export class AdmissionOptionsParser {
  /** A client sends the same options on every poll, and validation costs as much as the poll. */
  private readonly optionsCache = createLruCache<AdmissionOptions>({
    maxSize: MAX_CACHE_CHARACTERS,
    sizeCalculation: ({ notify = '' }, json) =>
      json.length + notify.length + ENTRY_OVERHEAD_CHARACTERS,
    memoMethod: (json) => this.validateOptions(JSON.parse(json) as JsonObject),
  });

  constructor(
    private readonly httpClient: HttpClientService,
    private readonly crypto: CryptoService,
  ) {}

  parse(principal: Principal, workspace: WorkspaceEntity, body: JsonObject): AdmissionOptions {
    validateBodySpelling(body);
    const { persona, priority, notify } = body;
    if ((persona ?? priority ?? notify ?? null) === null) return NO_OPTIONS;
    if (principal.kind !== 'secret') {
      if ((notify ?? null) !== null) {
        throw new ApiError('notify_not_allowed', 'notify may be sent only with a secret key.');
      }
      if ((priority ?? null) !== null) {
        throw new ApiError('priority_not_allowed', 'priority may be sent only with a secret key.');
      }
    }
    const options = this.optionsCache.memo(JSON.stringify({ persona, priority, notify }));
    if (options.priority !== undefined && options.priority > workspace.maxPriority) {
      const limit = `this workspace's max_priority (${workspace.maxPriority})`;
      throw new ApiError('priority_not_allowed', `priority ${options.priority} exceeds ${limit}.`);
    }
    return options;
  }

  /** A secret key names the subject in the body. Any other credential has its own, or none. */
  parseSubject(principal: Principal, { subject }: JsonObject): string | undefined {
    if (principal.kind !== 'secret') return principal.subject;
    if (subject === undefined || subject === null) return undefined;
    if (typeof subject === 'string' && SUBJECT_PATTERN.test(subject)) return subject;
    throw createValidationError('subject', `must be ${describeText(MAX_NAME_LENGTH)}`);
  }

  /** Returns a secret key's `metadata` as JSON text. */
  parseMetadata(principal: Principal, body: JsonObject, bodyText: string): string | undefined {
    if (principal.kind !== 'secret' || body['metadata'] === undefined) return undefined;
    const metadata = extractRawMember(bodyText, 'metadata');
    const byteCount = Buffer.byteLength(metadata ?? '');
    if (byteCount <= MAX_METADATA_BYTES) return metadata;
    const problem = `must be at most ${MAX_METADATA_BYTES} bytes of JSON, and is ${byteCount}`;
    throw createValidationError('metadata', problem);
  }

  private validateOptions(fields: JsonObject): AdmissionOptions {
    const { persona, priority, notify } = parseDto(AdmissionOptionsDto, fields);
    return {
      persona,
      priority,
      notify: notify === undefined ? undefined : this.encryptNotifyTarget(notify),
    };
  }

  private encryptNotifyTarget(notify: JsonObject): string {
    validateNotifySpelling(notify);
    const options = { ignoreUnknown: true, fieldPrefix: 'notify.' };
    const { url, secret } = parseDto(NotifyDto, notify, options);
    const urlError = this.httpClient.validateUrl(url);
    if (urlError) throw new ApiError('invalid_notify_url', `notify.url ${urlError}.`);
    const target: NotifyTarget = { url: url as string, secret };
    return this.crypto.encrypt(JSON.stringify(target));
  }
}
