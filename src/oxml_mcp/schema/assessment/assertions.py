def check_assertions(findings):
    for element, typed in findings.typed.items():
        for test in getattr(typed.type, "tests", ()):
            if fault := test.fault(element):
                findings.report(element, f"{findings.tag(element)} {fault}.")
