import { attempt, chunk } from "es-toolkit";
import pLimit from "p-limit";
import pRetry from "p-retry";
import * as z from "zod";
import { AppError, found, isAppError } from "@/lib/platform/errors";

const CALLS_AT_ONCE = 6;
export const MAX_PAGES = 200;

export type Query = Record<string, string | number | undefined>;

export interface CloudFault {
  code: string;
  message: string;
  requestId?: string;
  /** Worth another try: throttling, a server error or a broken connection. */
  passing: boolean;
}

export function cloudError(
  { code, message, requestId = "none" }: Omit<CloudFault, "passing">,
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

/** Returns undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  return attempt((): unknown => JSON.parse(text))[1];
}

/** For an id that goes in a request's path, where `..` would name another call. */
export function pathSafe(id: string | undefined): string {
  return found(/^[\w-]+$/.exec(id ?? "")?.[0]);
}

/** The cloud did answer, so this is no outage, and asking again would bring the same. */
function unexpectedAnswer({ issues: [issue] }: z.ZodError): CloudFault {
  return { code: "UnexpectedAnswer", message: `${issue?.path.join(".")}: ${issue?.message}`, passing: false };
}

/** For a call that changes something: a failure does not say that it had no effect, so it is not repeated. */
export const ONCE = { retries: 0 };

/** Whether the cloud may have done what it was asked all the same. A throttled call was turned away at the door. */
function leavesDoubt({ code, passing }: CloudFault): boolean {
  return code === "UnexpectedAnswer" || (passing && !/throttl|limit/i.test(code));
}

type Caller = <T>(call: () => Promise<T>, options?: typeof ONCE) => Promise<T>;

/** Limits and retries one account's calls. What it throws holds none of the request, so none of the key. */
export function createCaller(readFault: (error: unknown) => CloudFault): Caller {
  const limit = pLimit(CALLS_AT_ONCE);
  const faultOf = (error: unknown): CloudFault =>
    error instanceof z.ZodError ? unexpectedAnswer(error) : readFault(error);
  return async (call, options) => {
    try {
      return await pRetry(() => limit(call), {
        retries: 3,
        ...options,
        minTimeout: 250,
        randomize: true,
        shouldRetry: ({ error }) => !isAppError(error) && faultOf(error).passing,
      });
    } catch (error) {
      if (isAppError(error)) throw error;
      const fault = faultOf(error);
      throw cloudError(fault, options === ONCE && leavesDoubt(fault) ? "outcomeUnknown" : "cloudError");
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

/** For a call that takes only so many ids at a time. */
export async function allChunks<T>(
  ids: string[],
  size: number,
  load: (ids: string[]) => Promise<T[]>,
): Promise<T[]> {
  return (await Promise.all(chunk(ids, size).map(load))).flat();
}
