import { createCommand } from "./create/flags.js";
import { main } from "./frame.js";

void main(createCommand);
