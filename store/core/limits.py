"""Input limits, each far above normal use. Input that exceeds one is rejected before processing."""

DIRECTORY_COUNT = 100_000
FILE_BYTES = 8_000_000
FRONT_MATTER_BYTES = 100_000
GLOSSARY_TERMS = 50_000
MARKDOWN_HEADINGS = 50_000
MARKDOWN_LINES = 400_000
MARKDOWN_TOKENS = 600_000  # three for a table cell or paragraph, five for a list item
NESTING = 40
MARKDOWN_NESTING = 2 * NESTING + 2  # in tokens: a list and its item for each level, then a paragraph
PARAGRAPH_CHARACTERS = 200_000  # also of a heading or a table cell
PROPOSAL_BYTES = 1_000_000
QUEUE_LENGTH = 5_000
