export interface ApiSetting {
  description: string;
  required: boolean;
  secret: boolean;
}

/** The settings of imported APIs, by name. Each `defineApi` in src/apis adds its own. */
export const apiSettings = new Map<string, ApiSetting>();
