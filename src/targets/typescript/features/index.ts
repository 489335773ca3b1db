import type { Feature } from "./feature.js";
import { login } from "./login.js";
import { subscriptions } from "./subscriptions.js";
import { toolSearch } from "./tool-search.js";
import { views } from "./views.js";

/** Every feature, in the order in which the runtime gets them. */
export const features: Feature[] = [login, subscriptions, toolSearch, views];
