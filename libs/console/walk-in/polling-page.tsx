import type { ComponentChildren, VNode } from 'preact';
import { LanguageSwitch } from '../shared/i18n/locale.js';
import type { ApiError } from '../shared/request.js';
import { useTitle } from '../shared/use-title.js';
import { useWalkInLocale } from './catalogues.js';
import { usePageData } from './use-page-data.js';
import './public.css';

interface Props<T> {
  fetchData: () => Promise<T>;
  getIntervalMs: (latest?: T) => number;
  /** The headline for a `not_found` response. */
  describeNotFound: (error: ApiError) => string;
  /** Controls beside the language switch. */
  controls?: ComponentChildren;
  children: (data: T, refetch: () => Promise<void>) => VNode;
}

function Message({ headline, advice }: { headline: string; advice?: string }): VNode {
  useTitle(headline);
  return (
    <div class="lone" role="status">
      <h1>{headline}</h1>
      <p>{advice}</p>
    </div>
  );
}

/** The frame of a public page: its polled data, its error states and its language switch. */
export function PollingPage<T>(props: Props<T>): VNode {
  const { messages } = useWalkInLocale();
  const { data, error, refetch } = usePageData(props.fetchData, props.getIntervalMs);
  const isNotFound = error?.code === 'not_found';
  return (
    <>
      <main>
        {error && !isNotFound && (
          <p class="notice warn offline" role="alert">
            {error.isOutcomeUnknown ? messages.offline : error.message}
          </p>
        )}
        {isNotFound && (
          <Message headline={props.describeNotFound(error)} advice={messages.askStaff} />
        )}
        {!isNotFound &&
          (data ? props.children(data, refetch) : <Message headline={messages.loading} />)}
      </main>
      <footer class="screen-only">
        {props.controls}
        <LanguageSwitch label={messages.language} />
      </footer>
    </>
  );
}
