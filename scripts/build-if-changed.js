import { build } from "./prepare.js";

// Installing from a git URL, npm runs `prepare` twice.
build();
