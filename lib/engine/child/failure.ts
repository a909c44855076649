import type { Failure, FailureReason } from "../types";

const MAX_MESSAGE_LENGTH = 2000;

/** These patterns match the cloud's error code, and the first match wins. */
const CODE_REASONS: [RegExp, FailureReason][] = [
  [/RoleNotExist|EntityNotExist\.Role|MissingAuth|ServiceRole/i, "serviceRole"],
  [/NotEnabled|User\.Disabled/i, "serviceClosed"],
  [/DeletionProtection/i, "protected"],
  [/NoStock|InsufficientStock|SoldOut|NotOnSale|ResourceNotAvailable/i, "outOfStock"],
  [/SpotPriceLimit/i, "spotPriceTooLow"],
  [
    /InvalidAccessKey|SignatureDoesNotMatch|InvalidSecurityToken|TokenExpired|ExpiredToken/i,
    "badCredentials",
  ],
  [/Throttling|RequestLimit|FlowLimit/i, "throttled"],
  [/Quota|LimitExceed/i, "quota"],
  [/Balance|Arrear/i, "balance"],
  [/Forbidden|NoPermission|AccessDenied|Unauthorized/i, "denied"],
  [/DependencyViolation|InUse/i, "inUse"],
  [/NotFound|NotExist|DOESNT_EXIST/i, "missing"],
  [/Invalid|Missing|Validation/i, "invalidInput"],
];

/** These patterns match the words of the engine or provider, for errors that no cloud gave. */
const TEXT_REASONS: [RegExp, FailureReason][] = [
  [/no space left on device|ENOSPC/i, "diskFull"],
  [/state store|failed to save snapshot|failed to save checkpoint/i, "stateUnreachable"],
  [/violates plan|not allowed by the plan/i, "planViolated"],
  [/stack is currently locked/i, "locked"],
  [/no resource plugin|(download|install)\w* .*(plugin|provider)/i, "pluginMissing"],
  [/failed to reach target status|status +error/i, "failedInCloud"],
  [/timeout|timed out/i, "timeout"],
  [/has a problem/i, "invalidInput"],
];

/** These patterns match a refusal as the Go SDKs of Alibaba Cloud, Spot and Volcengine write it. */
const CLOUD_ERRORS = [
  /^\s*(?:Error)?Code: (?<code>[A-Za-z][\w.]*)(?:[^]*?^\s*Message: (?:code: \d+, )?(?<said>.*?)(?: request id: .*)?$)?/m,
  /\(request: "[\w-]*"\) (?<code>\w+): (?<said>.*)/,
  /\b(?<code>[A-Z][\w.]+): (?<said>.*)\n\s*status code: \d+/,
  // While the Alibaba Cloud provider waits, it prints a failed task's error: a cluster's as JSON, a pool's as a Go map.
  /"code": "(?<code>[A-Za-z][\w.]*)",\s*"message": "(?<said>(?:[^"\\]|\\.)*)"/,
  /map\[code:(?<code>[A-Za-z][\w.]*) message:(?<said>.*)\]\)/,
];

function firstMatch(table: [RegExp, FailureReason][], text: string): FailureReason | undefined {
  return table.find(([pattern]) => pattern.test(text))?.[1];
}

/** Picks the cloud's own words out of a provider's error, which wraps them in several layers. */
export function readFailure(text: string): Failure {
  const { code, said: cloudMessage } =
    CLOUD_ERRORS.map((pattern) => pattern.exec(text)?.groups).find(Boolean) ?? {};
  const requestId = /request(?: ?id)?"?: ?"?([\w-]+)/i.exec(text)?.[1];
  const reason = /Aliyun(CS|ECSInstanceFor)\w+Role|AliyunServiceRoleFor/.test(text)
    ? "serviceRole"
    : code
      ? (firstMatch(CODE_REASONS, code) ?? firstMatch(TEXT_REASONS, text))
      : firstMatch(TEXT_REASONS, text);
  const message = (cloudMessage ?? text).trim().slice(0, MAX_MESSAGE_LENGTH);
  return { reason: reason ?? "unknown", message, code, requestId };
}
