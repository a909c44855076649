import pLimit from "p-limit";
import pRetry from "p-retry";
import { AppError, isAppError } from "@/lib/errors";

const CALLS_AT_ONCE = 6;
const MAX_PAGES = 200;

export interface CloudFault {
  code: string;
  message: string;
  requestId?: string;
  /** Worth another try: throttling, a server error or a broken connection. */
  passing: boolean;
}

export type Caller = <T>(call: () => Promise<T>) => Promise<T>;

/** Limits and retries one account's calls. What it throws holds none of the request, so none of the key. */
export function createCaller(readFault: (error: unknown) => CloudFault): Caller {
  const limit = pLimit(CALLS_AT_ONCE);
  return async (call) => {
    try {
      return await pRetry(() => limit(call), {
        retries: 3,
        minTimeout: 250,
        randomize: true,
        shouldRetry: ({ error }) => !isAppError(error) && readFault(error).passing,
      });
    } catch (error) {
      if (isAppError(error)) throw error;
      const { code, message, requestId = "none" } = readFault(error);
      throw new AppError("cloudError", { params: { code, message, requestId } });
    }
  };
}

interface Page<T> {
  items: T[] | undefined;
  total?: number;
  nextToken?: string;
}

/** Follows either kind of paging: by page number up to a total, or by token. */
export async function allPages<T>(
  load: (page: number, token: string | undefined) => Promise<Page<T>>,
): Promise<T[]> {
  const all: T[] = [];
  let token: string | undefined;
  for (let page = 1; page <= MAX_PAGES; page++) {
    const { items = [], total = 0, nextToken } = await load(page, token);
    all.push(...items);
    token = nextToken;
    if (!token && (items.length === 0 || all.length >= total)) return all;
  }
  const message = `The list did not end after ${MAX_PAGES} pages.`;
  throw new AppError("cloudError", { params: { code: "TooManyPages", message, requestId: "none" } });
}
