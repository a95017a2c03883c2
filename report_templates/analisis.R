# Analisis bagging dalam R, dengan data dan pengaturan laporan.
# Jalankan di folder yang memuat {{ data_file }}.
suppressMessages({
  library(caret)
  library(ipred)
{% if data.task == "binary" %}
  library(ROCR)
{% endif %}
})
seed <- {{ settings.seed }}
nbagg <- c({{ settings.nbagg | join(", ") }})

data <- read.csv({{ data_file | string }}, colClasses = "character",
  na.strings = "", encoding = "UTF-8")
{% if renamed %}
# Nama asli tidak dapat dipakai di dalam formula R.
nama_asli <-
  {{ names | list | vector }}
{% endif %}
names(data) <-
  {{ names.values() | list | vector }}
{% for name, alias in names.items() %}
{% if name in levels %}
data${{ alias }} <- {{ "ordered" if data.predictors.get(name) == "ordinal" else "factor" }}(data${{ alias }},
{% if cells[name] != levels[name] %}
  labels = {{ levels[name] | vector }},
{% endif %}
  levels = {{ cells[name] | vector }})
{% else %}
data${{ alias }} <- as.numeric(data${{ alias }})
{% endif %}
{% endfor %}
{% set y = names[data.target] %}
{% if imputes %}

# Imputasi sebelum pembagian data, dengan variabel respons.
imputasi <- mice::mice(data, m = 5, maxit = 5, seed = seed,
  printFlag = FALSE)
data <- mice::complete(imputasi, 1)
{% endif %}

set.seed(seed)
baris_latih <- createDataPartition(data${{ y }}, p = {{ settings.train_size }},
  list = FALSE)[, 1]
latih <- data[baris_latih, ]
uji <- data[-baris_latih, ]

hasil <- lapply(nbagg, function(n) {
  set.seed(seed)
  # ipred menghitung galat OOB mulai dari sepuluh pohon.
  model <- bagging({{ y }} ~ ., data = latih, nbagg = n, coob = n >= 10)
  prediksi <- function(bagian) {
    set.seed(seed) # suara seri diputus secara acak
    predict(model, newdata = bagian)
  }
  konfusi <- table(Aktual = uji${{ y }}, Prediksi = prediksi(uji))
{% if data.task == "binary" %}
  positif <- {{ data.positive | string }}
  proporsi <- predict(model, uji, type = "prob")[, positif]
  roc <- prediction(proporsi, uji${{ y }} == positif)
{% endif %}
  list(
    nbagg = n,
    galat_oob = model$err,
    akurasi_latih = mean(prediksi(latih) == latih${{ y }}),
    akurasi_uji = sum(diag(konfusi)) / sum(konfusi),
{% if data.task == "binary" %}
    auc = performance(roc, "auc")@y.values[[1]],
{% endif %}
    konfusi = konfusi
  )
})
print(hasil)
