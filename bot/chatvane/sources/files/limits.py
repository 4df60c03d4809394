"""How much an import accepts. Each limit is well above what real exports hold."""

# Slack's and Reddit's longest posts, the longest of any source, have 40,000 characters.
MESSAGE_CHARACTERS = 100_000
# One line, row or JSON value. A page of 500 tweets with every expansion has about 3 million.
RECORD_CHARACTERS = 16_000_000
# Exports nest about 8 deep, and Python's JSON decoder gives up near 1,000.
NESTING = 500
# Chat compresses 5 to 50 times. Small files may do better, so the ratio applies only past a size.
UNPACKED_RATIO = 200
UNPACKED_FREE_BYTES = 20_000_000
# A workbook can't be streamed, and its cells take about three times their unzipped size in memory.
WORKBOOK_BYTES = 250_000_000
