import { getRequestConfig } from "next-intl/server";
import { appMessages } from "./messages";

export default getRequestConfig(async () => ({
  locale: "en",
  messages: await appMessages(),
  now: new Date(),
}));
