"""From text at known places on a page to headings, paragraphs, lists and tables in order."""
