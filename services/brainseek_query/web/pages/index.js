import { anatomyPage } from "./anatomy/page.js";
import { browsePage } from "./browse.js";
import { clustersPage } from "./clusters.js";
import { imagePage } from "./image.js";
import { locatePage } from "./locate.js";
import { ratingsPage } from "./ratings.js";
import { savedPage } from "./saved.js";
import { searchPage } from "./search/page.js";
import { queryOf } from "./search/request.js";
import { splitPage } from "./split.js";
import { systemPage } from "./system/page.js";

/**
 * @typedef {object} Page
 * @property {string} title
 * @property {(visit: import("../core/visit.js").Visit) => Child | Promise<Child>} draw
 * @property {(state: State) => unknown} [subject] When this changes, the page is drawn anew.
 * @property {(collection: import("../core/collection.js").Collection) => boolean} [applies]
 * @property {boolean} [unlisted]
 */

/** @type {Record<string, Page>} */
const pages = {
  browse: { title: "Browse", draw: browsePage },
  image: { title: "Image", draw: imagePage, subject: ({ image }) => image, unlisted: true },
  search: { title: "Search", draw: searchPage, subject: queryOf },
  anatomy: { title: "Anatomy", draw: anatomyPage, applies: ({ atlas }) => Boolean(atlas) },
  split: { title: "Split", draw: splitPage, subject: ({ shape }) => shape, applies: (it) => it.takesShapes },
  clusters: { title: "Clusters", draw: clustersPage, applies: (it) => it.takesShapes },
  locate: { title: "Locate", draw: locatePage, applies: (it) => it.has("cooccurrence") },
  saved: { title: "Saved", draw: savedPage, subject: ({ id }) => id },
  ratings: { title: "Rate", draw: ratingsPage, subject: ({ id }) => id, applies: (it) => it.methods.length > 0 },
  system: { title: "System", draw: systemPage },
};

export const PAGES = new Map(Object.entries(pages));
