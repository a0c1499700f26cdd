import transformers

import attention_lab as lab


def test_loading_is_quiet_and_leaves_transformers_logging_as_it_was(tiny_hub, capfd):
    folder, logging = tiny_hub("BertForMaskedLM"), transformers.logging
    before = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_info()
    logging.enable_progress_bar()
    capfd.readouterr()
    try:
        lab.load(folder, "cpu")
        assert capfd.readouterr().err == ""
        assert logging.get_verbosity() == logging.INFO and not logging.tqdm(range(1)).disable
    finally:
        logging.set_verbosity(before[0])
        if not before[1]:
            logging.disable_progress_bar()
