"use client";

// This boundary lies inside the shell, so a page that fails leaves the navigation on screen.
export { default } from "../error";
