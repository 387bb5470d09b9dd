# What make prometheus runs with. Programs send their metrics, so nothing is scraped.
rule_files: [rules.yaml]
