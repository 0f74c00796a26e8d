# balance() reminds once a session. Let that be now, so that no test's output
# depends on which ran first.
suppressMessages(remind_to_split())
