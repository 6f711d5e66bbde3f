// Opens a document at the passage that a search led to.
document.querySelector("article mark")?.scrollIntoView();
