import type { Blueprint } from "@/lib/blueprints/blueprint";
import { openQuestions, questionIssue } from "@/lib/blueprints/spec-files/questions";
import type { Issue } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";
import type { Draft } from "@/components/data/draft";

/** A draft always has a region, so this question stands until someone picks one. */
export function isAboutRegion({ field }: { field: string }): boolean {
  return field === "region";
}

/** What a loaded file has left open, and nobody has answered yet. */
export function questionsOf(blueprint: Blueprint, { questions = [] }: Draft, values: JsonObject): Issue[] {
  return [...questions.filter(isAboutRegion), ...openQuestions(blueprint, questions, values)].map(
    questionIssue,
  );
}
