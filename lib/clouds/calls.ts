import { chunk } from "es-toolkit";
import pLimit from "p-limit";
import pRetry from "p-retry";
import * as z from "zod";
import { AppError, found, isAppError } from "@/lib/platform/errors";

const MAX_CONCURRENT_CALLS = 6;
export const MAX_PAGES = 200;

export type Query = Record<string, string | number | undefined>;

export interface CloudFailure {
  code: string;
  message: string;
  requestId?: string;
  /** True for throttling, a server error or a broken connection. */
  retryable: boolean;
}

export function cloudError(
  { code, message, requestId = "none" }: Omit<CloudFailure, "retryable">,
  problem: "cloudError" | "outcomeUnknown" = "cloudError",
): AppError {
  return new AppError(problem, { params: { code, message, requestId } });
}

export function hasCloudCode(error: unknown, ...codes: string[]): boolean {
  return (
    isAppError(error) &&
    error.problem.code === "cloudError" &&
    codes.includes(String(error.problem.params?.code))
  );
}

/** For `.catch`: returns `fallback` for these error codes of the cloud, and lets any other error through. */
export function onCloudCode<T>(codes: string[], fallback: T): (error: unknown) => T {
  return (error) => {
    if (hasCloudCode(error, ...codes)) return fallback;
    throw error;
  };
}

/** Checks an id that goes in a request's path, where `..` would name another call. */
export function pathSafe(id: string | undefined): string {
  return found(/^[\w-]+$/.exec(id ?? "")?.[0]);
}

/** An answer that fails its schema is not retried, because asking again would bring the same one. */
function unexpectedAnswer({ issues: [issue] }: z.ZodError): CloudFailure {
  return {
    code: "UnexpectedAnswer",
    message: `${issue?.path.join(".")}: ${issue?.message}`,
    retryable: false,
  };
}

/** A call that changes something is never retried, because it may have taken effect despite its error. */
export const ONCE = { retries: 0 };

/** Whether a failed call may have taken effect. A throttled call never does. */
function mayHaveTakenEffect({ code, retryable }: CloudFailure): boolean {
  return code === "UnexpectedAnswer" || (retryable && !/throttl|limit/i.test(code));
}

type Caller = <T>(call: () => Promise<T>, options?: typeof ONCE) => Promise<T>;

/** Limits and retries one account's calls. Its errors never quote the request, which holds the key. */
export function createCaller(readFailure: (error: unknown) => CloudFailure): Caller {
  const limit = pLimit(MAX_CONCURRENT_CALLS);
  const failureOf = (error: unknown): CloudFailure =>
    error instanceof z.ZodError ? unexpectedAnswer(error) : readFailure(error);
  return async (call, options) => {
    try {
      return await pRetry(() => limit(call), {
        retries: 3,
        ...options,
        minTimeout: 250,
        randomize: true,
        shouldRetry: ({ error }) => !isAppError(error) && failureOf(error).retryable,
      });
    } catch (error) {
      if (isAppError(error)) throw error;
      const failure = failureOf(error);
      throw cloudError(
        failure,
        options === ONCE && mayHaveTakenEffect(failure) ? "outcomeUnknown" : "cloudError",
      );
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
  throw cloudError({ code: "TooManyPages", message: `The list did not end after ${MAX_PAGES} pages.` });
}

/** Splits the ids for a call that takes at most `size` of them. */
export async function allChunks<T>(
  ids: string[],
  size: number,
  load: (ids: string[]) => Promise<T[]>,
): Promise<T[]> {
  return (await Promise.all(chunk(ids, size).map(load))).flat();
}
