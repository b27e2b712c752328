/* A GTK module that stops file dialogs from completing names, for which GTK has no setting.
 *
 * With completion, Save As on sales.csv often opens as "sales" with ".csv" selected, so that typing report.xlsx
 * saves salesreport.xlsx. The functions are declared here because GTK's headers come with hundreds of packages. */

typedef unsigned long GType;

GType gtk_widget_get_type(void);
void *gtk_entry_get_completion(void *entry);
void gtk_entry_completion_set_popup_completion(void *completion, int enabled);
int gtk_true(void);
int g_str_equal(const void *one, const void *other);
void *g_type_class_ref(GType type);
const char *g_type_name_from_instance(void *instance);
void *g_value_get_object(const void *value);
unsigned g_signal_lookup(const char *name, GType type);
unsigned long g_signal_add_emission_hook(unsigned signal, unsigned detail, void *hook, void *data, void *destroy);
unsigned long g_signal_connect_data(void *instance, const char *signal, void *handler, void *data, void *destroy, int flags);

static int on_realize(void *hint, unsigned count, const void *arguments, void *data) {
    void *widget = g_value_get_object(arguments);
    if (g_str_equal(g_type_name_from_instance(widget), "GtkFileChooserEntry")) {
        void *completion = gtk_entry_get_completion(widget);
        /* Answering "handled" keeps the default handler from inserting anything. */
        g_signal_connect_data(completion, "insert-prefix", gtk_true, 0, 0, 0);
        gtk_entry_completion_set_popup_completion(completion, 0);
    }
    return 1; /* Stay hooked. */
}

void gtk_module_init(int *argc, char ***argv) {
    GType widget = gtk_widget_get_type();
    g_type_class_ref(widget); /* Its signals exist only once its class does. */
    g_signal_add_emission_hook(g_signal_lookup("realize", widget), 0, on_realize, 0, 0);
}
