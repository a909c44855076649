import { install } from "./prepare.js";

install();
