import type { Issue } from "./issues";

/** Each code has its HTTP status here and its sentence under `errors` in the messages. */
export const ERROR_STATUS = {
  unauthenticated: 401,
  wrongPassword: 401,
  forbidden: 403,
  outOfScope: 403,
  limitedToken: 403,
  badToken: 401,
  signInAgain: 401,
  throttled: 429,
  noTeam: 403,
  unverifiedEmail: 403,
  otherIdentity: 403,
  ssoFailed: 502,
  linkSpent: 403,
  cannotReset: 409,
  lastAdmin: 409,
  tooMany: 422,
  guardrail: 422,
  needsApproval: 409,
  noApprovalNeeded: 409,
  ownRun: 403,
  notDelivered: 502,
  privateAddress: 502,
  noMailServer: 409,
  keyInUse: 409,
  keyReused: 422,
  wrongMethod: 405,
  notFound: 404,
  invalid: 422,
  tooLarge: 413,
  fileTooLarge: 413,
  tooManyFiles: 429,
  setupCode: 403,
  credentialsRejected: 422,
  roleNotAllowed: 403,
  otherCloudAccount: 422,
  accountInUse: 409,
  wrongCloud: 422,
  cloudError: 502,
  runInProgress: 409,
  runNotPlanned: 409,
  runFinished: 409,
  nothingToDestroy: 409,
  nothingToRetry: 409,
  noExpiry: 409,
  alertResolved: 409,
  beyondBounds: 409,
  followerGone: 409,
  noAction: 409,
  noAdvice: 409,
  hasResources: 409,
  leftBehind: 409,
  hasDependents: 409,
  alreadyManaged: 409,
  notExportable: 409,
  placementFixed: 409,
  notAdvisable: 422,
  tooManyWatches: 422,
  sampleExists: 409,
  sampleBuilding: 409,
  protected: 409,
  expiryExtended: 409,
  losesData: 409,
  notReady: 409,
  editConflict: 409,
  nothingToRestore: 409,
  sampleInUse: 409,
  teamChanged: 409,
  ownerGone: 409,
  parentGoing: 409,
  nothingToAccept: 409,
  jobsRunning: 409,
  jobsUnknown: 409,
  restartsMachines: 409,
  finishesStoppedRun: 409,
  planWaits: 409,
  requestClosed: 409,
  outcomeUnknown: 502,
  noWorker: 503,
  nodeBusy: 409,
  notSupported: 409,
  taskInProgress: 409,
  taskTimedOut: 504,
  cloudTaskFailed: 502,
  extraNodesLeft: 409,
  upgradeStepFailed: 502,
  fewerNodes: 502,
  podsAtRisk: 409,
  buysSubscription: 409,
  cannotStopRoll: 409,
  noLogin: 409,
  notOwnUser: 409,
  noRoute: 409,
  hostKeyChanged: 409,
  signInRefused: 409,
  passwordsOff: 409,
  needsPassword: 409,
  sshLost: 502,
  noSftp: 502,
  noWebSocket: 502,
  tooManySessions: 429,
  jobRefused: 422,
  notRepeatable: 409,
  fileNotFound: 404,
  fileDenied: 403,
  fileExists: 409,
  fileChanged: 409,
  fileFailed: 409,
  notAFile: 409,
  notAFolder: 409,
  notTextFile: 409,
  textTooLarge: 413,
  holdsHome: 409,
  uploadBroken: 400,
  proxyRefusesSize: 413,
  clusterGone: 409,
  notReplaceable: 409,
  nothingToRoll: 409,
  nothingToRecover: 409,
  tooManyRuns: 429,
  tooManyStreams: 429,
  databaseLost: 503,
  diskFull: 507,
  unreachable: 503,
  unexpected: 500,
} as const;

export type ErrorCode = keyof typeof ERROR_STATUS;

/** A problem is an expected failure, in a form that can be sent to the browser. */
export interface Problem {
  code: ErrorCode;
  params?: Record<string, string | number>;
  issues?: Issue[];
}

export type Outcome<T> = { data: T; problem?: undefined } | { problem: Problem };

export class AppError extends Error {
  override readonly name = "AppError";
  readonly problem: Problem;

  constructor(code: ErrorCode, details: Omit<Problem, "code"> = {}) {
    super(`${code} ${JSON.stringify(details)}`);
    this.problem = { code, ...details };
  }
}

/** This compares names, because Next's bundle and the server's each hold a copy of the class. */
export function isAppError(error: unknown): error is AppError {
  return error instanceof Error && error.name === "AppError";
}

export function problemIn(error: unknown): Problem {
  return isAppError(error) ? error.problem : { code: "unexpected" };
}

export function invalid(issues: Issue[]): AppError {
  return new AppError("invalid", { issues });
}

export function found<T>(row: T | undefined): T {
  if (row === undefined) throw new AppError("notFound");
  return row;
}

/** This error stops a command. Its message is the one line that the operator sees. */
export class StartError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Makes a handler for `.catch` that takes an expected failure, and rethrows any other. */
export function ifRefused<T>(handle: (problem: Problem) => T): (error: unknown) => T {
  return (error) => {
    if (!isAppError(error)) throw error;
    return handle(error.problem);
  };
}
