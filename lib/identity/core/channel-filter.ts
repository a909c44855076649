import { groupBy } from "es-toolkit";
import { type NotificationKind, type NotificationTopic, TOPIC_OF } from "./notification-kinds";

/** A notification is about this. One about the whole team has neither member. */
export interface Subject {
  accountId?: string;
  tags?: Record<string, string>;
}

export interface ChannelFilter {
  topics: NotificationTopic[];
  /** An empty list sets no limit. */
  accountIds: string[];
  /** A tag without a value stands for any value. */
  tags: { key: string; value?: string }[];
}

function isAlike(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}

/** The subject must be in one of the accounts, and have one of the listed values for each of the keys. */
export function matchesChannel(
  filter: ChannelFilter,
  kind: NotificationKind,
  { accountId, tags = {} }: Subject,
): boolean {
  const has = ({ key, value }: ChannelFilter["tags"][number]): boolean =>
    Object.entries(tags).some(([own, text]) => isAlike(own, key) && isAlike(text, value ?? text));
  return (
    filter.topics.some((topic) => topic === TOPIC_OF[kind]) &&
    (filter.accountIds.length === 0 || filter.accountIds.some((id) => id === accountId)) &&
    Object.values(groupBy(filter.tags, ({ key }) => key.toLowerCase())).every((wanted) => wanted.some(has))
  );
}
