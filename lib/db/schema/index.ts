export * from "./access";
export * from "./core";
export * from "./governance";
export * from "./monitoring";
export * from "./notifications";
export * from "./lifecycle";
